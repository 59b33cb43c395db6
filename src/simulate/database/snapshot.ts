import { memoised, remembered, replacedAt, uniqueBy } from "../../model/collections.js";
import type { Value } from "../../model/sql.js";
import { compareValues } from "../expression/values.js";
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

/** Past this many changes of one table's rows, they are forgotten. */
const MOST_CHANGES = 10_000;

/** Runs make the same change to the same rows again and again, and come to equal rows in many ways. */
class RowLists {
  readonly empty: RowList;
  readonly #byKey = new Map<string, RowList>();
  readonly #changed = new Map<RowList, Map<Version | string, RowList>>();
  #changes = 0;

  constructor(private readonly table: Table) {
    this.empty = new RowList(table, NO_ROWS);
  }

  after(list: RowList, write: Replacement): RowList {
    const known = this.#changed.get(list)?.get(write.row ?? write.place);
    if (known) return known;
    if (++this.#changes % MOST_CHANGES === 0) for (const kept of [this.#byKey, this.#changed]) kept.clear();
    const made = new RowList(this.table, overlay(list.rows, this.table, [write]));
    const first = remembered(this.#byKey, made.exactKey, () => made);
    remembered(this.#changed, list, () => new Map()).set(write.row ?? write.place, first);
    return first;
  }
}

const listsOf = memoised((table: Table) => new RowLists(table));

/** A transaction with more writes than this is rare, and the lists between its writes are of no use. */
const MOST_WRITES_IN_TURN = 6;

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

  /** Of a table with a plain key. */
  rowsWithKey(table: string, key: Value): readonly Version[] {
    let found = NO_ROWS;
    for (const row of this.rows(table)) if (compareValues(row.position[0] ?? null, key) === 0) found = [...found, row];
    return found;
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
    const isFew = writes.length <= MOST_WRITES_IN_TURN;
    for (const write of isFew ? writes : uniqueBy(writes, ({ table }) => table.name)) {
      const { table } = write;
      let at = lists.length - 1;
      while (at >= 0 && lists[at]?.table !== table) at--;
      const known = listsOf(table);
      const old = at < 0 ? known.empty : (lists[at] as RowList);
      const list = isFew ? known.after(old, write) : new RowList(table, overlay(old.rows, table, writes));
      if (at >= 0) lists = list.rows.length > 0 ? replacedAt(lists, at, list) : lists.toSpliced(at, 1);
      else if (list.rows.length > 0) lists = [...lists, list].sort(inNameOrder);
    }
    return new Committed(this.names, lists);
  }
}
