/** InnoDB checks keys at once, row by row, with shared locks on the newest records. */
import type { Value } from "../../../model/sql.js";
import { hasValues, uniqueValues } from "../indexes.js";
import type { ForeignKey } from "../schema.js";
import type { Table, Version } from "../table.js";
import {
  CHECKING,
  contentsOf,
  GAP,
  isMarkedDeleted,
  lockRecord,
  locksGaps,
  type MysqlRun,
  rowAt,
  SHARED,
} from "./locks.js";
import { type IndexRecord, startsWith, type Tree, treeOn, treesOf } from "./records.js";

/** Another row with the same unique values. Unlike a search, this locks gaps at every isolation level. */
export function findDuplicate(run: MysqlRun, tree: Tree, row: Version, mode: number): Version | undefined {
  const values = uniqueValues(tree.index, row.values);
  if (!values) return undefined;
  const contents = contentsOf(run);
  let record = tree.from(contents, values);
  if (!startsWith(record, values)) return undefined;
  if (tree.clustered) {
    lockRecord(run, record, mode | CHECKING);
    return rowAt(run, record);
  }
  for (; startsWith(record, values); record = tree.after(contents, record)) {
    lockRecord(run, record, mode | GAP | CHECKING);
    const other = record.place === row.place ? undefined : rowAt(run, record);
    if (other) return other;
  }
  lockRecord(run, record, mode === SHARED ? GAP : mode | GAP | CHECKING);
  return undefined;
}

/** The first row with these values, after the record `past`. */
export function findRelated(
  run: MysqlRun,
  table: Table,
  columns: readonly string[],
  values: readonly Value[],
  past?: IndexRecord,
): IndexRecord | undefined {
  const tree = treeOn(table, columns);
  // A server refuses a foreign key to columns with no index. A sketched schema may have one.
  if (!tree) {
    const row = run.latestRows(table).find((other) => hasValues(other.compared, columns, values));
    const record = treesOf(table).clustered.recordOf(row);
    if (record) lockRecord(run, record, SHARED);
    return record;
  }
  const contents = contentsOf(run);
  const gap = locksGaps(run.own) ? GAP : 0;
  let record = past ? tree.after(contents, past) : tree.from(contents, values);
  for (; startsWith(record, values); record = tree.after(contents, record)) {
    const live = !isMarkedDeleted(run, record);
    lockRecord(run, record, live ? SHARED : SHARED | gap);
    if (live) return record;
  }
  lockRecord(run, record, gap);
  return undefined;
}

/** The foreign keys that are checked when a record enters this index. */
export function keysFromTree(tree: Tree): ForeignKey[] {
  const { table } = tree.index;
  return table.schema.keysFrom(table).filter((key) => treeOn(table, key.columns) === tree);
}

/** Those that are checked when a record leaves it. */
export function keysToTree(tree: Tree): ForeignKey[] {
  const { table } = tree.index;
  const { clustered } = treesOf(table);
  return table.schema.keysTo(table).filter((key) => (treeOn(table, key.parentColumns) ?? clustered) === tree);
}
