import { memoised, remembered } from "../../model/collections.js";
import {
  type Column,
  type Entity,
  type Exclusion,
  ignoresCase,
  isUnsigned,
  type Key,
  primaryKeyOf,
} from "../../model/entity.js";
import type { Expr, Row, Value } from "../../model/sql.js";
import { compile, compileCompared, type Language } from "../expression/compile.js";
import { conversionTo } from "../expression/conversion.js";
import { isFalse } from "../expression/operators.js";
import { comparePrefix, compareValues, folded, isTrue, keyOfValues } from "../expression/values.js";
import { START_TIME } from "../generated.js";
import { columnIn, type Index, keysOf, type Rivalry, takenRefusal, valuesOf } from "./indexes.js";
import { Refused, refuse } from "./refusal.js";
import type { Schema } from "./schema.js";
import type { TableColumn } from "./table-column.js";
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
  /** See `Table.compared`. */
  readonly compared: Row;
  /** What the table is sorted by. */
  readonly position: readonly Value[];
}

/** For expressions that belong to no request. */
export const NO_REQUEST: Environment = { variable: () => null, now: () => START_TIME, uuid: () => "", choose: () => 0 };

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
  readonly rivalries: readonly Rivalry[];
  /** A row as its keys see it: in lower case where case does not count, and with the values of their expressions. */
  readonly compared: (row: Row) => Row;
  /** What `compared` has in place of a row's own values, or beside them. */
  readonly #derived: [name: string, value: (row: Row) => Value][];
  readonly #computed: readonly { readonly column: TableColumn; readonly value: (row: Row) => Value }[];
  readonly #unsigned: readonly string[];
  readonly #required: readonly string[];
  readonly #checks: readonly ((row: Row) => Value)[];
  readonly #blank: Row;
  readonly #versions = new Map<string, Version>();

  constructor(
    readonly schema: Schema,
    readonly entity: Entity,
    readonly position: number,
  ) {
    this.name = entity.name;
    this.columns = new Map(entity.columns.map((column) => [column.name, this.#column(column)]));
    this.columnNames = [...this.columns.keys()];
    this.#blank = Object.fromEntries(this.columnNames.map((name) => [name, null]));
    const primaryKey = primaryKeyOf(entity);
    this.#required = entity.columns.filter((c) => c.notNull || primaryKey.includes(c.name)).map((c) => c.name);
    this.#checks = entity.checks.map((check) => this.#condition(check.condition));
    const all = [...this.columns.values()];
    this.#computed = all.flatMap((column) =>
      column.computed ? [{ column, value: this.#condition(column.computed) }] : [],
    );
    this.#unsigned = all.filter(isUnsigned).map(({ name }) => name);
    this.#derived = all
      .filter((column) => ignoresCase(column, schema.dialect))
      .map(({ name }) => [name, (row) => folded(row[name] ?? null, schema.dialect)]);
    this.indexes = keysOf(entity, schema.engine)
      .filter((key) => key.columns.length > 0 && key.columns.every((name) => this.columns.has(name)))
      .map((key, at) => this.#index(key, at));
    const derive = (row: Row): Row => ({
      ...row,
      ...Object.fromEntries(this.#derived.map(([name, value]) => [name, value(row)])),
    });
    this.compared = this.#derived.length > 0 ? memoised(derive) : (row) => row;
    this.rivalries = [
      ...this.indexes.filter(({ key }) => key.deferred).map((index) => this.#deferrable(index)),
      ...(entity.exclusions ?? []).map((exclusion) => this.#exclusion(exclusion)),
    ];
    this.identity = this.indexes.find(
      (index) => index.unique && !index.holds && index.columns.every((name) => this.requires(name)),
    );
  }

  requires(column: string): boolean {
    return this.#required.includes(column);
  }

  /** Whether these are the one column that names a row, and it is compared as it is stored. */
  isPlainKey(columns: readonly string[]): boolean {
    const own = this.identity?.columns;
    return own?.length === 1 && columns.length === 1 && own[0] === columns[0] && this.#derived.length === 0;
  }

  describe(columns: readonly string[]): string {
    return columns.length === 1 ? `${this.name}.${columns[0]}` : `${this.name} (${columns.join(", ")})`;
  }

  /** The id that a new row gets. It follows from the row's values, so that it is the same in every interleaving. */
  freeId(values: Row, isTaken: (place: string) => boolean): string {
    let id = keyOfValues(valuesOf(this.compared(values), this.identity?.columns ?? this.columnNames));
    while (isTaken(this.#place(id))) id += "'";
    return id;
  }

  version(id: string, values: Row): Version {
    const text = JSON.stringify(valuesOf(values, this.columnNames));
    return remembered(this.#versions, id + text, () => {
      const { names } = this.schema;
      const place = this.#place(id);
      const compared = this.compared(values);
      const position = valuesOf(compared, this.identity?.columns ?? this.columnNames);
      return {
        table: this,
        id,
        values,
        compared,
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
    const row = { ...this.#blank };
    for (const column of this.columns.values()) row[column.name] = fill(column);
    return this.withComputed(row);
  }

  /** The row with its generated columns worked out. */
  withComputed(row: Row): Row {
    if (this.#computed.length === 0) return row;
    const whole = { ...row };
    for (const { column, value } of this.#computed) whole[column.name] = column.convert(value(whole));
    return whole;
  }

  /** The NOT NULL or CHECK constraint that a row breaks, if any. */
  faultOf(row: Row): Refusal | undefined {
    const missing = this.#required.find((name) => row[name] === null);
    if (missing !== undefined) return { reason: "not null", detail: `${this.name}.${missing} must not be NULL` };
    const negative = this.#unsigned.find((name) => Number(row[name]) < 0);
    if (negative !== undefined)
      return { reason: "data", detail: `${this.name}.${negative} is UNSIGNED, and cannot go below 0` };
    for (const column of this.entity.columns) {
      const { name } = column;
      const allowed = column.isUnchecked ? undefined : column.allowed;
      const value = row[name] ?? null;
      if (value === null || !allowed || allowed.some((other) => compareValues(value, other) === 0)) continue;
      const { dialect } = this.schema;
      if (ignoresCase(column, dialect) && allowed.some((other) => folded(other, dialect) === folded(value, dialect)))
        continue;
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

  #index(key: Key, at: number): Index {
    const columns = key.parts?.map((part) => {
      const name = columnIn(part) ?? `\0${this.#derived.length}`;
      if (!columnIn(part)) this.#derived.push([name, this.#condition(part, true)]);
      return name;
    });
    const unique = key.kind !== "index" && !key.deferred;
    return {
      table: this,
      name: `${this.name}#${at}`,
      key,
      columns: columns ?? key.columns,
      unique,
      holds: this.#holds(key),
    };
  }

  #holds({ where }: Pick<Key, "where">): Index["holds"] {
    const condition = where && this.#condition(where);
    return condition && ((row) => isTrue(condition(row)));
  }

  #deferrable(index: Index): Rivalry {
    const { columns, key } = index;
    const operators = columns.map(() => (key.nullsEqual ? "is not distinct from" : "="));
    return {
      deferred: key.deferred,
      refusal: takenRefusal(index),
      operators,
      valuesOf: (row) => valuesOf(this.compared(row), columns),
    };
  }

  #exclusion(exclusion: Exclusion): Rivalry {
    const holds = this.#holds(exclusion);
    const values = exclusion.comparisons.map(({ value }) => this.#condition(value, true));
    return {
      deferred: exclusion.deferred,
      refusal: { reason: "unique", detail: `another row of ${this.name} excludes this one` },
      operators: exclusion.comparisons.map(({ op }) => op),
      valuesOf: (row) => (holds?.(row) === false ? undefined : values.map((value) => value(row))),
    };
  }

  #condition(condition: Expr, isCompared = false): (row: Row) => Value {
    const context = { ...NO_REQUEST, row: {} as Row };
    const language: Language<typeof context> = {
      dialect: this.schema.dialect,
      columnOf: ({ name }) => this.columns.get(name),
      onInvalid: (detail) => refuse("data", detail),
      special: (expr) =>
        expr.kind === "column" && this.columns.has(expr.name) ? ({ row }) => row[expr.name] ?? null : undefined,
    };
    const evaluate = isCompared ? compileCompared(condition, [], language) : compile(condition, language);
    return (row) => {
      context.row = row;
      return evaluate(context);
    };
  }
}
