/** InnoDB locks the records of indexes, and the gaps between them. */
import { memoised, remembered, unique } from "../../../model/collections.js";
import type { Value } from "../../../model/sql.js";
import { comparePrefix, keyOfValues } from "../../expression/values.js";
import { type Index, leadsWith, valuesOf } from "../indexes.js";
import type { State } from "../state.js";
import type { Table, Version } from "../table.js";

/** Equal records are the same object. */
export interface IndexRecord {
  readonly key: string;
  readonly tree: Tree;
  /** The index's columns, then the rest of the primary key. Empty for the end of the index. */
  readonly values: readonly Value[];
  /** Of its row. */
  readonly place: string;
}

/**
 * Besides the records of committed rows, an index holds those that open transactions have added (their notes), and
 * those that are marked as deleted and not yet purged (the state's notes).
 */
export type Contents = Pick<State<IndexRecord>, "committed" | "transactions" | "notes">;

export class Tree {
  /** Stands after the last record, so that the last gap can be locked. */
  readonly end: IndexRecord;
  /** The columns that can be read from it alone. */
  readonly columns: readonly string[];
  readonly #byKey = new Map<string, IndexRecord>();
  readonly #byVersion = new Map<Version, IndexRecord>();

  constructor(
    readonly index: Index,
    readonly clustered: boolean,
  ) {
    this.columns = unique([...index.columns, ...(index.table.identity?.columns ?? [])]);
    this.end = { key: index.table.schema.names.of(`end ${index.name}`), tree: this, values: [], place: "" };
  }

  /** Undefined where a partial index leaves the row out. */
  recordOf(row: Version | undefined): IndexRecord | undefined {
    if (!row || this.index.holds?.(row.values) === false) return undefined;
    return remembered(this.#byVersion, row, () => {
      const values = [...valuesOf(row.compared, this.columns), ...(row.table.identity ? [] : [row.id])];
      const key = row.table.schema.names.of(this.index.name + keyOfValues(values));
      return remembered(this.#byKey, key, () => ({ key, tree: this, values, place: row.place }));
    });
  }

  /** The first record that `fits`, or with -1 the last; the end when there is none. */
  seek(contents: Contents, fits: (record: IndexRecord) => boolean, direction: 1 | -1 = 1): IndexRecord {
    let best = this.end;
    const consider = (record: IndexRecord | undefined): void => {
      if (record?.tree !== this || !fits(record)) return;
      if (best === this.end || direction * comparePrefix(record.values, best.values) < 0) best = record;
    };
    for (const row of contents.committed.rows(this.index.table.name)) consider(this.recordOf(row));
    for (const { notes } of contents.transactions) notes.forEach(consider);
    contents.notes.forEach(consider);
    return best;
  }

  after(contents: Contents, { values }: IndexRecord, direction: 1 | -1 = 1): IndexRecord {
    return this.seek(contents, (other) => direction * comparePrefix(other.values, values) > 0, direction);
  }

  /** The first record that starts with these values, or that comes after them. */
  from(contents: Contents, prefix: readonly Value[]): IndexRecord {
    return this.seek(contents, (other) => comparePrefix(other.values, prefix) >= 0);
  }

  holds(contents: Contents, record: IndexRecord): boolean {
    return this.seek(contents, (other) => other === record) === record;
  }
}

export function startsWith(record: IndexRecord, prefix: readonly Value[]): boolean {
  return record !== record.tree.end && comparePrefix(record.values, prefix) === 0;
}

interface Trees {
  readonly clustered: Tree;
  /** The clustered index first. */
  readonly all: readonly Tree[];
}

/** A table with no key is clustered on a hidden one. */
export const treesOf = memoised((table: Table): Trees => {
  const clustered = new Tree(
    table.identity ?? {
      table,
      name: `${table.name}#`,
      key: { kind: "index", columns: [] },
      columns: [],
      unique: false,
    },
    true,
  );
  const others = table.indexes.filter((index) => index !== table.identity).map((index) => new Tree(index, false));
  return { clustered, all: [clustered, ...others] };
});

/** The first index that starts with these columns. */
export function treeOn(table: Table, columns: readonly string[]): Tree | undefined {
  return treesOf(table).all.find(({ index }) => leadsWith(index, columns));
}
