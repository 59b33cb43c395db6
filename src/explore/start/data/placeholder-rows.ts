import { columnSlot } from "../../../analysis/dataflow/slots.js";
import { type Entry, named } from "../../../model/design.js";
import type { Entity } from "../../../model/entity.js";
import { type Row, UNIT_MILLISECONDS, type Value } from "../../../model/sql.js";
import { isTime } from "../../../simulate/generated.js";
import type { Lab } from "../../prepared-design.js";
import { rowsOf } from "./data.js";
import type { Start } from "./world.js";

/** Rows that are there to be counted: copies of a real one under new keys. Requests are not aimed at them. */

const FILLER = Symbol("filler");

export function isFiller(item: Row | Entry): boolean {
  return FILLER in item;
}

export function asFiller<Item extends Row | Entry>(item: Item): Item {
  return { ...item, [FILLER]: true };
}

/** Adds rows to some data. */
export class Filler {
  private readonly added = new Map<string, Row[]>();
  /** Above every key in use, and above the two that requests are aimed at. */
  private readonly firstKey: number;

  constructor(
    private readonly lab: Lab,
    private readonly start: Start,
    /** Keys that a request is about to use. */
    sent: readonly Value[] = [],
  ) {
    const keys = Object.entries(start.tables).flatMap(([table, rows]) =>
      rows.flatMap((row) =>
        Object.keys(row).flatMap((name) => (lab.usage.isKeyColumn(columnSlot(table, name)) ? [row[name]] : [])),
      ),
    );
    const inEntries = Object.values(start.resources).flatMap((all) => all.flatMap(({ key }) => key));
    const numbers = [...keys, ...inEntries, ...sent].filter((key) => typeof key === "number" && !isTime(key));
    this.firstKey = Math.max(2, ...numbers.map(Number)) + 1;
  }

  /** The `index`th new value in place of this one. */
  renewed(value: Value, index: number): Value {
    if (typeof value === "string") return `${value}-${this.firstKey + index}`;
    if (typeof value !== "number") return value;
    return isTime(value) ? value + (index + 1) * UNIT_MILLISECONDS.day : this.firstKey + index;
  }

  /** The row with a new value in the last column of each unique key that has none yet. */
  distinct({ keys }: Entity, original: Row, copy: Row, index: number): Row {
    const row = { ...copy };
    for (const { kind, columns } of keys.toSorted((a, b) => a.columns.length - b.columns.length)) {
      const last = columns.at(-1) ?? "";
      if (kind !== "index" && columns.every((name) => row[name] === original[name]))
        row[last] = this.renewed(original[last] ?? null, index);
    }
    return row;
  }

  private find(table: string, columns: readonly string[], values: readonly Value[]): Row | undefined {
    const fits = (row: Row): boolean => columns.every((name, at) => row[name] === values[at]);
    return this.added.get(table)?.findLast(fits) ?? rowsOf(this.start, table).find(fits);
  }

  /** Adds a copy of `original`, and a copy of each parent that its new values need. */
  add(entity: Entity, original: Row, copy: Row, index: number): void {
    this.added.set(entity.name, this.added.get(entity.name) ?? []);
    this.added.get(entity.name)?.push(asFiller(Object.fromEntries(Object.entries(copy))));
    this.addParents(entity, original, copy, index);
  }

  addParents(entity: Entity, original: Row, copy: Row, index: number): void {
    for (const { columns, parent, parentColumns } of entity.references) {
      const [old, wanted] = [original, copy].map((row) => columns.map((name) => row[name] ?? null));
      const parentEntity = named(this.lab.design.entities, parent);
      const model = old && this.find(parent, parentColumns, old);
      if (!parentEntity || !model || !wanted || this.find(parent, parentColumns, wanted)) continue;
      const keyed = { ...model, ...Object.fromEntries(parentColumns.map((name, at) => [name, wanted[at] ?? null])) };
      this.add(parentEntity, model, this.distinct(parentEntity, model, keyed, index), index);
    }
  }

  /** Some data with the rows that were added. */
  into(start: Start): Start {
    const filled = Array.from(this.added, ([table, rows]) => [table, [...rowsOf(start, table), ...rows]]);
    return { ...start, tables: { ...start.tables, ...Object.fromEntries(filled) } };
  }
}
