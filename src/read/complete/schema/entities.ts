import { unique } from "../../../model/collections.js";
import { ENGINES, engineOf } from "../../../model/engines/index.js";
import type { Column, Entity, Key, Lifecycle } from "../../../model/entity.js";
import { DEFAULT_STATUS_FIELD } from "../../../model/status-names.js";
import { compact } from "../../../sql/build.js";
import { nameKey, spellingKey } from "../../names.js";
import type { Context } from "../context.js";
import { resolveFieldMirror } from "../queries.js";
import type { CatalogTable } from "./catalog.js";
import { resolveGuards } from "./guards.js";

const SOFT_DELETE_MARKS = ["deleted_at", "is_deleted"].map(spellingKey);

/** The column that marks a deleted row where the design names none. */
export function softDeleteMarkOf(columns: readonly Column[]): string | undefined {
  return columns.find(({ name }) => SOFT_DELETE_MARKS.includes(spellingKey(name)))?.name;
}

/** A lifecycle implies its field, unless the name looks like a slip among fields that are all listed. */
export function addStateField(table: CatalogTable, { field, span }: Lifecycle, { remarks }: Context): void {
  if (field === DEFAULT_STATUS_FIELD || remarks.siteAt(span).lenient) table.ensure(field, span);
  else table.column(field, remarks.siteAt(span));
}

/** The entity with its own parts spelled as its columns are. Its columns and references are still to come. */
export function resolveEntity(table: CatalogTable, context: Context): Entity {
  const { entity } = table;
  const { catalog, remarks } = context;
  const own = (name: string, span = entity.span): string => table.column(name, remarks.siteAt(span));
  return {
    ...entity,
    ...resolveGuards(table, context),
    store: context.storeOf(entity),
    references: entity.references.map(({ name: _, ...reference }) => ({
      ...reference,
      columns: reference.columns.map((name) => own(name, reference.span)),
      parent: catalog.parent(reference.parent, reference.span).name,
    })),
    mirrors: entity.mirrors.map((mirror) => ({
      ...resolveFieldMirror(mirror, table, context),
      column: own(mirror.column, mirror.span),
    })),
    monotonic: entity.monotonic.map((name) => own(name)),
    roles: entity.roles?.map(({ column, roles }) => ({ column: own(column), roles })),
    softDelete: entity.softDelete && own(entity.softDelete),
  };
}

/** `id`, or a column named after the table itself, as `order_id` is in `orders`. */
export function likelyKeyOf(table: CatalogTable): Column | undefined {
  const isOwn = (name: string): boolean => /.id$/i.test(name) && nameKey(name.slice(0, -2)) === nameKey(table.name);
  return table.find("id") ?? table.columns.find(({ name }) => isOwn(name));
}

/** A table that need not show its keys has those that its use implies. */
export function keysOf(entity: Entity, table: CatalogTable, { engines }: Context): readonly Key[] {
  if (!table.open) return entity.keys;
  const id = entity.keys.some(({ kind }) => kind === "primary") ? undefined : likelyKeyOf(table);
  const keys: Key[] = id ? [{ kind: "primary", span: id.span, columns: [id.name] }, ...entity.keys] : [...entity.keys];
  if (ENGINES[engineOf(engines, entity)].upsertsByFilter) return keys;
  const covers = (key: Key, other: Key): boolean =>
    key.kind !== "index" && key.columns.toSorted().join() === other.columns.toSorted().join();
  for (const upsert of table.upserts) if (!keys.some((key) => covers(key, upsert))) keys.push(upsert);
  const [guess] = table.guessedKeys;
  const canCollide = ({ kind, columns }: Key): boolean =>
    kind !== "index" && table.inserts.some((given) => columns.every((name) => given.includes(name)));
  return guess && !keys.some(canCollide) ? [...keys, guess] : keys;
}

function finishColumn(column: Column, entity: Entity, table: CatalogTable): Column {
  const key = entity.keys.find(({ kind }) => kind === "primary")?.columns ?? [];
  if (!key.includes(column.name)) return compact(column);
  const isLeftOut = table.open && table.inserts.some((given) => !given.includes(column.name));
  const isGenerated = key.length === 1 && !column.default && (table.generatesKey || isLeftOut);
  const kind = column.kind === "unknown" && isGenerated ? "integer" : column.kind;
  return compact({ ...column, kind, notNull: true, serial: column.serial || isGenerated || undefined });
}

function noteInferred({ name, span, columns, keys }: Entity, { remarks }: Context): void {
  const listed = unique(keys.map((key) => `(${key.columns.join(", ")})`));
  const keyed = listed.length ? `${listed.join(" and ")} ${listed.length > 1 ? "are" : "is"} unique` : "it has no key";
  const shown = columns.map((column) => column.name).join(", ");
  remarks.assume(
    span,
    `The table ${name} is inferred from its use: it has ${shown || "no known columns"}, and ${keyed}.`,
  );
}

/** The entity with every column that its uses gave it. */
export function finishEntity(entity: Entity, table: CatalogTable, isUsed: boolean, context: Context): Entity {
  const effectNamed = (name: string): string =>
    context.services.externals.find(name) ?? context.services.queues.find(name) ?? name;
  const finished = compact({
    ...entity,
    columns: table.columns.map((column) => finishColumn(column, entity, table)),
    // An empty name says that there is no mark, whatever the columns are called.
    softDelete: (entity.softDelete ?? softDeleteMarkOf(table.columns)) || undefined,
    lifecycles: entity.lifecycles.map((lifecycle) => ({
      ...lifecycle,
      transitions: lifecycle.transitions.map((each) => compact({ ...each, effects: each.effects.map(effectNamed) })),
    })),
  });
  if (entity.inferred && isUsed) noteInferred(finished, context);
  return finished;
}
