import type { Given } from "../../../model/design.js";
import type { ValueKind } from "../../../model/entity.js";
import type { Value } from "../../../model/sql.js";
import { type Described, Schema } from "../../../simulate/database/schema.js";
import type { Table } from "../../../simulate/database/table.js";
import type { TableColumn } from "../../../simulate/database/table-column.js";
import { conversionTo } from "../../../simulate/expression/conversion.js";
import { isEmptyRange, stretchOf } from "../../../simulate/expression/ranges.js";
import { isTime } from "../../../simulate/generated.js";
import { boundsOfType } from "../../../sql/parse/types.js";
import { statementsOfTriggers, tablesNamed } from "../../../sql/triggered.js";
import { type StorageType, VENDORS, type Vendor } from "./vendor.js";

/** Something in a design that is not sent to a server. */
export class NotReplayable extends Error {}

export function typeOfValue(value: Exclude<Value, null>): StorageType {
  if (typeof value !== "number") return typeof value === "string" ? "text" : "boolean";
  if (Number.isInteger(value)) return "integer";
  return isTime(value) ? "time" : "decimal";
}

/** The value as a column of that type holds it; undefined when it does not fit. */
export function storedAs(type: StorageType, value: Value): Value | undefined {
  if (value === null) return null;
  if (type === "text") return String(value);
  if (type === "range") return stretchOf(value) || isEmptyRange(value) ? value : undefined;
  const converted = conversionTo(type === "integer" ? "decimal" : type, "")(value);
  return typeof converted === (type === "boolean" ? "boolean" : "number") ? converted : undefined;
}

function typeFor(kind: ValueKind, values: readonly Value[]): StorageType {
  const seen = new Set(values.filter((value) => value !== null).map(typeOfValue));
  const widest = (["text", "time"] as const).find((type) => seen.has(type) && kind !== "text");
  if (widest) return widest;
  if (kind !== "uuid" && kind !== "unknown") return kind;
  const found = (["decimal", "integer", "boolean"] as const).find((type) => seen.has(type));
  return found ?? (kind === "uuid" ? "text" : "integer");
}

/**
 * How some of a design's tables are laid out in a scratch schema. No type is taken from the design's own words: each
 * column gets one of a few, by its kind and by the values that it is expected to hold.
 */
export class Layout {
  readonly vendor: Vendor;
  readonly schema: Schema;
  /** With the tables that they refer to, and those that their triggers use. */
  readonly tables: ReadonlyMap<string, Table>;

  constructor(
    design: Described,
    readonly schemaName: string,
    private readonly samples: Given["tables"],
    engine = design.database,
  ) {
    this.schema = new Schema(design, engine);
    this.vendor = VENDORS[this.schema.dialect];
    const tables = new Set(Object.keys(samples).map((name) => this.schema.table(name)));
    for (const table of tables) {
      for (const { parent } of this.schema.keysFrom(table)) tables.add(parent);
      for (const name of statementsOfTriggers(table.entity.triggers).flatMap(tablesNamed))
        tables.add(this.schema.table(name));
    }
    this.tables = new Map(Array.from(tables, (table) => [table.name, table]));
  }

  /** Always with its schema, so that it can mean no other table. */
  qualified(table: string): string {
    return `${this.vendor.quote(this.schemaName)}.${this.vendor.quote(table)}`;
  }

  /** The column that decides its type: a foreign key has that of what it refers to. */
  originOf(
    table: Table,
    column: string,
    passed: readonly Table[] = [],
  ): { table: Table; column: TableColumn | undefined } {
    const key = this.schema.keysFrom(table).find(({ columns }) => columns.includes(column));
    const parentColumn = key?.parentColumns[key.columns.indexOf(column)];
    return key && parentColumn !== undefined && !passed.includes(table)
      ? this.originOf(key.parent, parentColumn, [...passed, table])
      : { table, column: table.columns.get(column) };
  }

  typeOf(owner: Table, name: string): StorageType {
    const { table, column } = this.originOf(owner, name);
    if (boundsOfType(column?.type ?? "")) return "range";
    const rows = Object.hasOwn(this.samples, table.name) ? (this.samples[table.name] ?? []) : [];
    const values = rows.map((row) => row[column?.name ?? ""] ?? null);
    return column?.serial ? "integer" : typeFor(column?.kind ?? "unknown", values);
  }
}
