import { groupBy } from "../../model/collections.js";
import type { Note } from "../../model/design.js";
import { ENGINES } from "../../model/engines/index.js";
import { type Column, type Entity, emptyEntity, type Reference } from "../../model/entity.js";
import type { Dialect } from "../../model/sql.js";
import type { RefusedText } from "../../model/unread-parts.js";
import { attempt, SqlError } from "../error.js";
import { Cursor } from "../parse/cursor.js";
import { sameName } from "../walk.js";
import { amend } from "./alterations.js";
import { DEFAULT_SCHEMA, type EnumType, SchemaCatalog, type Sourced, type SqlView } from "./catalog.js";
import { columnDefinition } from "./column.js";
import { tableConstraint } from "./constraint.js";
import { type Finished, finishTable, nameAmong, partitionFailures, withListedValues } from "./finish.js";
import { emptyParts, failureAt, type SchemaFailure, type SchemaTable, type SpanAt, type TableParts } from "./parts.js";
import { parseScript, type Script } from "./script.js";

export type { SqlView } from "./catalog.js";
export type { SchemaFailure, SpanAt, TableParts } from "./parts.js";
export { type Finished, parseScript, type Script };

/** What the statements do to a table that none of them made. */
export interface Outside {
  /** What they add to it. */
  readonly added: Entity;
  /** Applies them to its definition. */
  apply(entity: Entity): Finished;
}

/** What is left of one text once all have been applied. */
export interface Ddl {
  /** The tables that it made. One that holds `...` is `sketched`. */
  readonly entities: readonly Entity[];
  readonly outside: readonly Outside[];
  readonly enums: readonly EnumType[];
  readonly views: readonly SqlView[];
  readonly warnings: readonly Note[];
  readonly failures: readonly SchemaFailure[];
  readonly refused: readonly RefusedText[];
}

function outsideOf(
  changes: readonly [SchemaCatalog["pending"][0], ...SchemaCatalog["pending"]],
  catalog: SchemaCatalog,
): Outside {
  const [{ target, span }] = changes;
  const apply = (entity: Entity): Finished => {
    const misfits: SchemaFailure[] = [];
    // A foreign key that another notation shows too is one key, not a second.
    const stated = changes.flatMap(({ references = [] }) => references);
    const isRestated = (old: Reference): boolean =>
      stated.some(
        ({ columns, parent }) => sameName(columns.join(), old.columns.join()) && sameName(parent, old.parent),
      );
    const table = changes.reduce<SchemaTable>((before, change) => {
      const after = attempt(() => amend(before, change, catalog.dialect));
      if (!(after instanceof SqlError)) return after;
      misfits.push({ ...failureAt(change.span, after), guard: { table: entity.name } });
      return before;
    }, entity);
    const isShownElsewhere = ({ span }: Reference): boolean => entity.references.some((old) => old.span === span);
    const references = table.references.filter((each) => !isShownElsewhere(each) || !isRestated(each));
    const finished = finishTable({ ...table, references }, undefined, catalog);
    const triggers = [...(entity.triggers ?? []), ...(finished.entity.triggers ?? [])];
    const whole = triggers.length > 0 ? { ...finished.entity, triggers } : finished.entity;
    return { ...finished, entity: whole, failures: [...misfits, ...finished.failures] };
  };
  const name = nameAmong(catalog, target.schema, target.name);
  return { added: apply({ ...emptyEntity(name, span), sketched: true }).entity, apply };
}

/** Applies the texts one after another, as a database would, and gives each its share of the result. */
export function applyScripts(scripts: readonly Script[], dialect: Dialect): Ddl[] {
  const catalog = new SchemaCatalog(ENGINES[dialect].base);
  for (const [at, { commands }] of scripts.entries()) {
    catalog.script = at;
    catalog.schema = DEFAULT_SCHEMA;
    for (const command of commands) command(catalog);
  }
  const share = <T extends Sourced>(items: Iterable<T>): ((at: number) => T[]) => {
    const groups = groupBy(items, ({ script }) => script);
    return (at) => groups.get(at) ?? [];
  };
  const changes = [
    ...groupBy(catalog.pending, ({ target }) => nameAmong(catalog, target.schema, target.name).toLowerCase()).values(),
  ];
  const outside = share(changes.map((group) => ({ ...outsideOf(group, catalog), script: group[0].script })));
  const [made, enums, views] = [share(catalog.made), share(catalog.enums.values()), share(catalog.views.values())];
  const [failures, refused] = [share(catalog.failures), share(catalog.refused)];
  return scripts.map((_, at) => {
    const tables = made(at).flatMap((entry) =>
      entry.partitionOf ? [] : finishTable(entry.table, entry.schema, catalog),
    );
    const partitions = made(at).flatMap((entry) => (entry.partitionOf ? partitionFailures(entry, catalog) : []));
    return {
      entities: tables.map(({ entity }) => entity),
      outside: outside(at),
      enums: enums(at).map(({ name, span, values }) => ({ name, span, values })),
      views: views(at),
      warnings: tables.flatMap(({ warnings }) => warnings),
      failures: [...tables.flatMap((table) => table.failures), ...partitions, ...failures(at)],
      refused: refused(at).map(({ script: _, ...text }) => text),
    };
  });
}

/** The design format has one meaning on both databases. */
function definitionOf(parts: TableParts): TableParts {
  return withListedValues({
    ...parts,
    keys: parts.keys.filter(({ columns }) => columns.length > 0),
    checks: parts.checks.filter(({ idle }) => !idle),
    references: parts.references.map(({ inline: _, schema: __, ...each }) => each),
  });
}

/** A definition without the column's name, as in `int not null`. Throws SqlError, also for an unknown option. */
export function parseColumnDefinition(
  name: string,
  text: string,
  spanAt: SpanAt,
): TableParts & { readonly column: Column } {
  const cursor = new Cursor(text);
  const parts = emptyParts();
  columnDefinition(cursor, { name, start: cursor.peek().start }, { spanAt, parts }, () => false);
  cursor.finish("After the type come `not null`, `default`, `primary key`, `unique`, `references` or `check`.");
  const definition = definitionOf(parts);
  return { ...definition, column: definition.columns[0] as Column };
}

/** A key, check, exclusion or foreign key of a table. Throws SqlError. */
export function parseTableConstraint(text: string, spanAt: SpanAt): TableParts {
  const cursor = new Cursor(text);
  const parts = emptyParts();
  const error = attempt(() => tableConstraint(cursor, { spanAt, parts }));
  if (!(error instanceof SqlError)) cursor.finish("Remove it, or give each constraint an item of its own.");
  else if (error.kind === "syntax") throw error;
  else
    parts.opaque.push({ ...failureAt(spanAt(0, text.length), error), words: cursor.tokens.map(({ value }) => value) });
  return definitionOf(parts);
}
