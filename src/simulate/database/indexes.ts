import { ENGINES } from "../../model/engines/index.js";
import type { Entity, Exclusion, Key } from "../../model/entity.js";
import type { Dialect, Expr, Row, Value } from "../../model/sql.js";
import { OPERATORS } from "../expression/operators.js";
import { compareValues, isTrue } from "../expression/values.js";
import type { Table } from "./table.js";
import type { Refusal } from "./types.js";

export interface Index {
  readonly table: Table;
  /** Unique among all tables. */
  readonly name: string;
  readonly key: Omit<Key, "span">;
  /** Those of a row's compared values. An expression has a name that no column has. */
  readonly columns: readonly string[];
  /** False for a deferrable key, which holds duplicates for a time. */
  readonly unique: boolean;
  /** Present for a partial index. */
  readonly holds?: (row: Row) => boolean;
}

export function valuesOf(row: Row, columns: readonly string[]): Value[] {
  return columns.map((column) => row[column] ?? null);
}

export function hasValues(row: Row, columns: readonly string[], values: readonly Value[]): boolean {
  return columns.every((column, at) => compareValues(row[column] ?? null, values[at] ?? null) === 0);
}

export function agreeOn(columns: readonly string[], a: Row, b: Row): boolean {
  return columns.every((column) => compareValues(a[column] ?? null, b[column] ?? null) === 0);
}

/** The values that no other row may have in a unique index; undefined where the row claims none. */
export function uniqueValues(index: Index, row: Row): Value[] | undefined {
  if (!index.unique || index.holds?.(row) === false) return undefined;
  const values = valuesOf(index.table.compared(row), index.columns);
  return values.includes(null) && !index.key.nullsEqual ? undefined : values;
}

export function takenRefusal({ table, key: { columns } }: Index): Refusal {
  return { reason: "unique", detail: `${table.describe(columns)} is taken`, key: { table: table.name, columns } };
}

export function leadsWith(index: Pick<Index, "columns" | "holds">, columns: readonly string[]): boolean {
  return !index.holds && columns.every((name, at) => index.columns[at] === name);
}

/** The declared keys, and those that InnoDB adds so that each foreign key has an index. */
export function keysOf(entity: Entity, dialect: Dialect): Key[] {
  const keys = (["primary", "unique", "index"] as const).flatMap((kind) => entity.keys.filter((k) => k.kind === kind));
  if (ENGINES[dialect].nullsCollide) return keys.map((key) => ({ ...key, nullsEqual: true }));
  for (const { span, columns, enforced } of dialect === "mysql" ? entity.references : []) {
    if (enforced && !keys.some((key) => !key.where && !key.parts && leadsWith(key, columns)))
      keys.push({ kind: "index", span, columns });
  }
  return keys;
}

/** No value here is as long as this, so a longer prefix is the whole column. */
const LONG_PREFIX = 32;

/** The column that a part of a key is, if it is one. */
export function columnIn(part: Expr): string | undefined {
  const [whole, length] = part.kind === "call" && part.name === "left" ? part.args : [part];
  const isWhole = !length || (length.kind === "literal" && Number(length.value) >= LONG_PREFIX);
  return whole?.kind === "column" && isWhole ? whole.name : undefined;
}

/** A constraint that is checked against the other rows once a row is written: an exclusion, or a deferrable key. */
export interface Rivalry extends Pick<Exclusion, "deferred"> {
  readonly refusal: Refusal;
  /** Throws where a row cannot even be compared. */
  valuesOf(row: Row): readonly Value[] | undefined;
  readonly operators: readonly ("=" | "<>" | "&&" | "is not distinct from")[];
}

export function areRivals(rivalry: Rivalry, a: Row, b: Row): boolean {
  const [left, right] = [rivalry.valuesOf(a), rivalry.valuesOf(b)];
  return (
    !!left && !!right && rivalry.operators.every((op, at) => isTrue(OPERATORS[op](left[at] ?? null, right[at] ?? null)))
  );
}
