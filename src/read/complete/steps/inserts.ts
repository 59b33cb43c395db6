import { primaryKeyOf } from "../../../model/entity.js";
import type { Expr, Insert, OnConflict } from "../../../model/sql.js";
import { compact, literal, UUID, variable } from "../../../sql/build.js";
import { type ColumnsOf, outputNames } from "../../../sql/output-names.js";
import { isNamed, withNames } from "../../../sql/schema/names.js";
import type { NameSite } from "../remarks.js";
import type { CatalogTable } from "../schema/catalog.js";

/** The reason why a statement cannot be simulated, though it is no mistake. */
export class Unreadable extends Error {}

function impliedColumns(insert: Insert, table: CatalogTable, site: NameSite, columnsOf: ColumnsOf): readonly string[] {
  const count = insert.query ? outputNames(insert.query, columnsOf).length : (insert.values[0]?.length ?? 0);
  const declared = table.entity.columns.map(({ name }) => name);
  if (count > 0 && table.open && count !== declared.length) {
    throw new Unreadable(`the INSERT lists no columns, and the design does not give all those of ${table.name}`);
  }
  if (count > declared.length) {
    const message = `the INSERT gives ${count} values, and \`${table.name}\` has ${declared.length} columns`;
    site.fail(message, "List the columns after the table's name.");
  }
  return declared.slice(0, count);
}

/** Prose names only the columns that matter to it. The others are parameters, or generated if they are the key. */
function withRequiredColumns(insert: Insert, table: CatalogTable): Insert {
  const { entity } = table;
  const key = primaryKeyOf(entity);
  const added: [string, Expr][] = [];
  for (const column of entity.columns) {
    const { name } = column;
    if (column.default || column.serial || column.computed || insert.columns.includes(name)) continue;
    const isOwnKey =
      key.length === 1 && key[0] === name && !entity.references.some(({ columns }) => columns.includes(name));
    const start = entity.lifecycles.find(({ field }) => field === name)?.initial[0];
    if (isOwnKey && column.kind === "integer") table.generatesKey = true;
    else if (isOwnKey) added.push([name, UUID]);
    else if (start !== undefined) added.push([name, literal(start)]);
    else if (column.notNull || key.includes(name)) added.push([name, variable(name)]);
  }
  const values = insert.values.map((row) => [...row, ...added.map(([, value]) => value)]);
  return { ...insert, columns: [...insert.columns, ...added.map(([name]) => name)], values };
}

/** What an upsert with no target most likely collides on: the values that it is given and does not overwrite. */
function likelyKey({ columns, values: [row], onConflict }: Insert): string[] {
  const overwritten = new Set(onConflict?.set?.map(({ column }) => column));
  return columns.filter((name, at) => !overwritten.has(name) && (!row || row[at]?.kind === "variable"));
}

function noteKeys(insert: Insert, table: CatalogTable, { span }: NameSite): void {
  table.inserts.push(insert.columns);
  const { onConflict } = insert;
  if (!onConflict || !table.open) return;
  const { target, targetParts: parts, targetWhere: where } = onConflict;
  if (target.length) table.upserts.push(compact({ kind: "unique", span, columns: target, parts, where }));
  else if (likelyKey(insert).length) table.guessedKeys.push({ kind: "unique", span, columns: likelyKey(insert) });
}

/** `ON CONSTRAINT` as the columns of that key. An exclusion constraint has none to list. */
function withNamedKey(written: OnConflict, { entity, open }: CatalogTable): OnConflict {
  const { constraint: name, ...rest } = written;
  if (name === undefined) return written;
  const { keys, exclusions = [] } = withNames(entity, "postgres");
  const key = keys.find((each) => each.kind !== "index" && isNamed(each, name));
  if (key) return compact({ ...rest, target: key.columns, targetParts: key.parts, targetWhere: key.where });
  if (exclusions.some((each) => isNamed(each, name))) return rest;
  if (open) throw new Unreadable(`the design does not show the constraint ${name}`);
  return written;
}

/** An insert that lists its columns, as its table spells them. */
export function resolveInsert(insert: Insert, table: CatalogTable, site: NameSite, columnsOf: ColumnsOf): Insert {
  const spell = (name: string): string => table.column(name, site);
  const columns = insert.columns.length ? insert.columns.map(spell) : impliedColumns(insert, table, site, columnsOf);
  let resolved: Insert = { ...insert, table: table.name, columns };
  if (insert.onConflict) {
    const onConflict = withNamedKey(insert.onConflict, table);
    const { target, set } = onConflict;
    const assigned = set && { set: set.map((item) => ({ ...item, column: spell(item.column) })) };
    resolved = { ...resolved, onConflict: { ...onConflict, target: target.map(spell), ...assigned } };
  }
  noteKeys(resolved, table, site);
  return site.lenient && !insert.query ? withRequiredColumns(resolved, table) : resolved;
}
