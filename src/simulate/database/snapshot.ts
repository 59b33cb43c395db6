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
  if (all.length === 0 || !all.some((replacement) => replacement.table === table)) return rows;
  const result = rows.filter((row) => !all.some(({ place }) => place === row.place));
  for (const { row } of all) if (row?.table === table) result.push(row);
  return result.sort(inKeyOrder);
}

/** The rows of one table, in key order. States that differ in other tables share it, and so its keys. */
export class RowList {
  #key: string | undefined;
  #exactKey: string | undefined;

  constructor(
    readonly table: Table,
    readonly rows: readonly Version[],
  ) {}

  get key(): string {
    this.#key ??= this.table.schema.names.of(
      this.rows
        .map((row) => row.content)
        .sort()
        .join(),
    );
    return this.#key;
  }

  get exactKey(): string {
    this.#exactKey ??= this.table.schema.names.of(this.rows.map((row) => row.key).join());
    return this.#exactKey;
  }
}

export function inNameOrder({ table: a }: RowList, { table: b }: RowList): number {
  return Number(a.name > b.name) - Number(a.name < b.name);
}

export class Committed implements Snapshot {
  #key: string | undefined;
  #exactKey: string | undefined;

  constructor(
    readonly names: Names,
    /** In the order of their names, and none of them empty. */
    readonly lists: readonly RowList[],
  ) {}

  #listOf(table: string): RowList | undefined {
    for (const list of this.lists) if (list.table.name === table) return list;
    return undefined;
  }

  rows(table: string): readonly Version[] {
    return this.#listOf(table)?.rows ?? NO_ROWS;
  }

  tables(): readonly string[] {
    return this.lists.map(({ table }) => table.name);
  }

  get key(): string {
    this.#key ??= this.names.of(this.lists.map(({ key }) => key).join());
    return this.#key;
  }

  /** Also tells which row has which id, as open transactions refer to them. */
  get exactKey(): string {
    this.#exactKey ??= this.names.of(this.lists.map(({ exactKey }) => exactKey).join());
    return this.#exactKey;
  }

  /** The same for one table. */
  keyOf(table: string): string {
    return this.#listOf(table)?.exactKey ?? "";
  }

  find(table: Table, place: string): Version | undefined {
    for (const row of this.rows(table.name)) if (row.place === place) return row;
    return undefined;
  }

  with(writes: readonly Replacement[]): Committed {
    if (writes.length === 0) return this;
    let { lists } = this;
    for (const [index, { table }] of writes.entries()) {
      if (writes.findIndex((write) => write.table === table) < index) continue;
      const list = new RowList(table, overlay(this.rows(table.name), table, writes));
      const at = lists.findIndex((other) => other.table === table);
      if (at >= 0) lists = list.rows.length > 0 ? lists.with(at, list) : lists.toSpliced(at, 1);
      else if (list.rows.length > 0) lists = [...lists, list].sort(inNameOrder);
    }
    return new Committed(this.names, lists);
  }
}
