import type { Names } from "./short-names.js";
import { inKeyOrder, type Table, type Version } from "./table.js";
import type { Snapshot } from "./types.js";

/** What stands in one row's place: a version, or nothing. */
export interface Replacement {
  readonly table: Table;
  readonly place: string;
  readonly row: Version | undefined;
}

const NO_ROWS: readonly Version[] = [];

/** The table's rows with the replacements made, in key order; the same array when none is for this table. */
export function overlay(rows: readonly Version[], table: Table, all: readonly Replacement[]): readonly Version[] {
  if (!all.some((replacement) => replacement.table === table)) return rows;
  const result = rows.filter((row) => !all.some(({ place }) => place === row.place));
  for (const { row } of all) if (row?.table === table) result.push(row);
  return result.sort(inKeyOrder);
}

export class Committed implements Snapshot {
  #key?: string;
  #exactKey?: string;

  constructor(
    private readonly names: Names,
    /** Holds no empty table. */
    private readonly data: ReadonlyMap<string, readonly Version[]>,
  ) {}

  rows(table: string): readonly Version[] {
    return this.data.get(table) ?? NO_ROWS;
  }

  tables(): readonly string[] {
    return [...this.data.keys()].sort();
  }

  get key(): string {
    this.#key ??= this.#name((row) => row.content);
    return this.#key;
  }

  /** Also tells which row has which id, as open transactions refer to them. */
  get exactKey(): string {
    this.#exactKey ??= this.#name((row) => row.key);
    return this.#exactKey;
  }

  find(table: Table, place: string): Version | undefined {
    return this.rows(table.name).find((row) => row.place === place);
  }

  with(writes: readonly Replacement[]): Committed {
    if (writes.length === 0) return this;
    const data = new Map(this.data);
    for (const table of new Set(writes.map((write) => write.table))) {
      const before = this.rows(table.name);
      const rows = overlay(before, table, writes);
      if (rows.length === 0) data.delete(table.name);
      else if (rows.length !== before.length || rows.some((row, at) => row !== before[at])) data.set(table.name, rows);
    }
    return new Committed(this.names, data);
  }

  #name(nameOf: (row: Version) => string): string {
    const parts: string[] = [];
    for (const rows of this.data.values()) for (const row of rows) parts.push(nameOf(row));
    return this.names.of(parts.sort().join());
  }
}
