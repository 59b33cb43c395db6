import { remembered } from "../../model/collections.js";
import { type Column, type Entity, type Key, primaryKeyOf } from "../../model/entity.js";
import type { Dialect, Expr, Row, Value } from "../../model/sql.js";
import { compile, type Evaluate } from "../expression/compile.js";
import { type Conversion, conversionTo } from "../expression/conversion.js";
import { isFalse } from "../expression/operators.js";
import { comparePrefix, compareValues, isTrue, keyOfValues } from "../expression/values.js";
import { START_TIME } from "../generated.js";
import { Refused } from "./refusal.js";
import type { Schema } from "./schema.js";
import type { Environment, Refusal, StoredRow } from "./types.js";

/** One version of a row. Equal versions are the same object. */
export interface Version extends StoredRow {
  readonly table: Table;
  /** Names the row, across its versions and among all tables. */
  readonly place: string;
  /** Names this version. */
  readonly key: string;
  /** Names its table and values alone. */
  readonly content: string;
  /** What the table is sorted by. */
  readonly position: readonly Value[];
}

export interface Index {
  readonly table: Table;
  /** Unique among all tables. */
  readonly name: string;
  readonly columns: readonly string[];
  readonly unique: boolean;
  readonly nullsEqual?: boolean;
  /** Both are present for a partial index. */
  readonly where?: Expr;
  readonly holds?: (row: Row) => boolean;
}

export interface TableColumn extends Column {
  readonly convert: Conversion;
  readonly makeDefault: Evaluate<Environment>;
}

/** For expressions that belong to no request. */
export const NO_REQUEST: Environment = { variable: () => null, now: () => START_TIME, uuid: () => "", choose: () => 0 };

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
  const values = valuesOf(row, index.columns);
  return values.includes(null) && !index.nullsEqual ? undefined : values;
}

export function takenRefusal({ table, columns }: Index): Refusal {
  return { reason: "unique", detail: `${table.describe(columns)} is taken` };
}

export function leadsWith(index: Pick<Index, "columns" | "holds">, columns: readonly string[]): boolean {
  return !index.holds && columns.every((name, at) => index.columns[at] === name);
}

/** The declared keys, and those that InnoDB adds so that each foreign key has an index. */
function keysOf(entity: Entity, dialect: Dialect): Key[] {
  const keys = (["primary", "unique", "index"] as const).flatMap((kind) => entity.keys.filter((k) => k.kind === kind));
  for (const { span, columns, enforced } of dialect === "mysql" ? entity.references : []) {
    if (enforced && !keys.some((key) => !key.where && leadsWith(key, columns)))
      keys.push({ kind: "index", span, columns });
  }
  return keys;
}

export function inKeyOrder(a: Version, b: Version): number {
  return comparePrefix(a.position, b.position) || compareValues(a.id, b.id);
}

export class Table {
  readonly name: string;
  readonly columns: ReadonlyMap<string, TableColumn>;
  readonly columnNames: readonly string[];
  /** The primary key first, then the unique keys, then the rest. */
  readonly indexes: readonly Index[];
  /** The primary key, or else a unique key that is never NULL; undefined where rows have no name. */
  readonly identity: Index | undefined;
  readonly #required: readonly string[];
  readonly #checks: readonly ((row: Row) => Value)[];
  readonly #versions = new Map<string, Version>();

  constructor(
    readonly schema: Schema,
    readonly entity: Entity,
    readonly position: number,
  ) {
    this.name = entity.name;
    this.columns = new Map(entity.columns.map((column) => [column.name, this.#column(column)]));
    this.columnNames = [...this.columns.keys()];
    const primaryKey = primaryKeyOf(entity);
    this.#required = entity.columns.filter((c) => c.notNull || primaryKey.includes(c.name)).map((c) => c.name);
    this.#checks = entity.checks.map((check) => this.#condition(check.condition));
    this.indexes = keysOf(entity, schema.dialect)
      .filter((key) => key.columns.length > 0 && key.columns.every((name) => this.columns.has(name)))
      .map((key, at) => this.#index(key, at));
    this.identity = this.indexes.find(
      (index) => index.unique && !index.holds && index.columns.every((name) => this.requires(name)),
    );
  }

  requires(column: string): boolean {
    return this.#required.includes(column);
  }

  describe(columns: readonly string[]): string {
    return columns.length === 1 ? `${this.name}.${columns[0]}` : `${this.name} (${columns.join(", ")})`;
  }

  /** The id that a new row gets. It follows from the row's values, so that it is the same in every interleaving. */
  freeId(values: Row, isTaken: (place: string) => boolean): string {
    let id = keyOfValues(valuesOf(values, this.identity?.columns ?? this.columnNames));
    while (isTaken(this.#place(id))) id += "'";
    return id;
  }

  version(id: string, values: Row): Version {
    const text = JSON.stringify(valuesOf(values, this.columnNames));
    return remembered(this.#versions, id + text, () => {
      const { names } = this.schema;
      const place = this.#place(id);
      const position = valuesOf(values, this.identity?.columns ?? this.columnNames);
      return {
        table: this,
        id,
        values,
        place,
        position,
        key: names.of(place + text),
        content: names.of(this.name + text),
      };
    });
  }

  /** A whole row: the given values converted, and defaults where `given` has none. */
  complete(given: (column: string) => Value | undefined, environment: Environment, serial: () => number): Row {
    const fill = (column: TableColumn): Value => {
      const value = given(column.name);
      if (column.serial && (value === undefined || (value === null && this.schema.dialect === "mysql")))
        return serial();
      return column.convert(value === undefined ? column.makeDefault(environment) : value);
    };
    return Object.fromEntries([...this.columns.values()].map((column) => [column.name, fill(column)]));
  }

  /** The NOT NULL or CHECK constraint that a row breaks, if any. */
  faultOf(row: Row): Refusal | undefined {
    const missing = this.#required.find((name) => row[name] === null);
    if (missing !== undefined) return { reason: "not null", detail: `${this.name}.${missing} must not be NULL` };
    for (const { name, allowed } of this.entity.columns) {
      const value = row[name] ?? null;
      if (value === null || !allowed || allowed.some((other) => compareValues(value, other) === 0)) continue;
      return { reason: "check", detail: `${this.name}.${name} does not allow ${value}` };
    }
    if (!this.#checks.some((check) => isFalse(check(row)))) return undefined;
    return { reason: "check", detail: `the row breaks a CHECK of ${this.name}` };
  }

  validate(row: Row): void {
    const fault = this.faultOf(row);
    if (fault) throw new Refused(fault);
  }

  #place(id: string): string {
    return this.schema.names.of(`row ${this.name}${id}`);
  }

  #column(column: Column): TableColumn {
    const makeDefault = compile(column.default ?? { kind: "default" }, { dialect: this.schema.dialect });
    return { ...column, convert: conversionTo(column.kind, column.type), makeDefault };
  }

  #index({ kind, columns, where, nullsEqual }: Key, at: number): Index {
    const condition = where && this.#condition(where);
    const holds = condition && ((row: Row): boolean => isTrue(condition(row)));
    return { table: this, name: `${this.name}#${at}`, columns, unique: kind !== "index", nullsEqual, where, holds };
  }

  #condition(condition: Expr): (row: Row) => Value {
    const context = { ...NO_REQUEST, row: {} as Row };
    const evaluate = compile<typeof context>(condition, {
      dialect: this.schema.dialect,
      isDecimal: ({ name }) => this.columns.get(name)?.kind === "decimal",
      special: (expr) =>
        expr.kind === "column" && this.columns.has(expr.name) ? ({ row }) => row[expr.name] ?? null : undefined,
    });
    return (row) => {
      context.row = row;
      return evaluate(context);
    };
  }
}
