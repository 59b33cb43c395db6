/** A row changes one index at a time, the clustered one first, and may wait at each. */
import type { Row } from "../../../model/sql.js";
import { agreeOn, hasValues, takenRefusal } from "../indexes.js";
import { actionOf, followed, keyOnlyIn, orphanRefusal, referencedRefusal } from "../references.js";
import { Refused, refuse } from "../refusal.js";
import type { ForeignKey } from "../schema.js";
import type { Table, Version } from "../table.js";
import type { Refusal } from "../types.js";
import { findDuplicate, findRelated, keysFromTree, keysToTree } from "./constraints.js";
import {
  contentsOf,
  EXCLUSIVE,
  GAP,
  INSERT_INTENTION,
  inherit,
  lockRecord,
  type MysqlRun,
  requestFor,
  SHARED,
} from "./locks.js";
import { type IndexRecord, type Tree, treesOf } from "./records.js";

const DEEPEST_CASCADE = 15;

/** Why a row could not enter an index. */
interface Obstacle {
  readonly key: string;
  readonly refusal: Refusal;
  readonly duplicate?: Version;
}

function addRecord(run: MysqlRun, record: IndexRecord): void {
  const contents = contentsOf(run);
  if (!record.tree.holds(contents, record)) {
    const next = record.tree.after(contents, record);
    run.waitFor(requestFor(next, INSERT_INTENTION));
    run.note(record);
    // The new record splits a gap, and both halves stay locked.
    run.hold(record.key, run.held(next.key) & GAP);
  }
  lockRecord(run, record, EXCLUSIVE);
}

/** `mode` is the lock that a duplicate gets. The key that is `cascading` has not got its new parent yet. */
function enter(run: MysqlRun, tree: Tree, row: Version, mode: number, cascading?: ForeignKey): Obstacle | undefined {
  return run.once(() => {
    for (const key of keysFromTree(tree)) {
      const values = key === cascading ? undefined : keyOnlyIn(key.columns, row.compared);
      const ownParent = key.parent === row.table && values && hasValues(row.compared, key.parentColumns, values);
      if (!values || ownParent || findRelated(run, key.parent, key.parentColumns, values)) continue;
      return { key: "orphan", refusal: orphanRefusal(key) };
    }
    const duplicate = findDuplicate(run, tree, row, mode);
    if (duplicate) return { key: duplicate.key, refusal: takenRefusal(tree.index), duplicate };
    const record = tree.recordOf(row);
    if (record) addRecord(run, record);
    if (tree.clustered) run.write(row, row);
    return undefined;
  });
}

/** Takes back a row that did not get into every index. */
function withdraw(run: MysqlRun, row: Version, earlier: Earlier): void {
  const { own } = run;
  own.writes = earlier.wrote ? own.writes : own.writes.filter(({ place }) => place !== row.place);
  if (earlier.wrote) run.write(row, undefined);
  removeRecords(run, earlier.records);
}

/** Takes out the records that the transaction added after its first `kept`. Their locks stay, on the gaps. */
export function removeRecords(run: MysqlRun, kept: number): void {
  const { own } = run;
  for (const record of own.notes.slice(kept)) {
    own.notes = own.notes.filter((other) => other !== record);
    const heir = record.tree.after(contentsOf(run), record);
    own.locks = inherit(own, record, heir).locks;
    run.transactions = run.transactions.map((other) => (other === own ? own : inherit(other, record, heir)));
  }
}

/** What the transaction had done before it began to insert a row. */
interface Earlier {
  readonly key: string;
  readonly records: number;
  readonly wrote: boolean;
}

/** A row is known by its primary key, so one that is deleted and inserted again is the same row. */
function rowFor(run: MysqlRun, table: Table, values: Row): Version {
  if (!table.identity) return run.once(() => run.newRow(table, values));
  return table.version(
    table.freeId(values, () => false),
    values,
  );
}

export function insertRow(run: MysqlRun, table: Table, values: Row, mode: number): Version | Obstacle {
  const row = rowFor(run, table, values);
  const earlier = run.once((): Earlier => {
    const wrote = run.own.writes.some(({ place }) => place === row.place);
    return { key: `${run.own.notes.length}${wrote}`, records: run.own.notes.length, wrote };
  });
  for (const tree of treesOf(table).all) {
    const obstacle = enter(run, tree, row, mode);
    if (!obstacle) continue;
    if (!tree.clustered) run.perform(() => withdraw(run, row, earlier));
    return obstacle;
  }
  run.changes.push({ row, before: undefined, after: row });
  return row;
}

function changeChildren(run: MysqlRun, key: ForeignKey, before: Version, after: Row | undefined, depth: number): void {
  // A key that changes only in its case has changed too.
  const values = keyOnlyIn(key.parentColumns, before.values, after) && keyOnlyIn(key.parentColumns, before.compared);
  if (!values) return;
  // An update that comes round to its own table is refused.
  const acts = actionOf(key, after) && !(after && key.child === key.parent);
  const next = (past?: IndexRecord): IndexRecord | undefined =>
    run.once(() => findRelated(run, key.child, key.columns, values, past));
  for (let record = next(); record; record = next(record)) {
    if (!acts) throw new Refused(referencedRefusal(key));
    if (depth >= DEEPEST_CASCADE) refuse("foreign key", `a cascade goes deeper than ${DEEPEST_CASCADE} rows`);
    const child = lockRow(run, { table: key.child, place: record.place });
    const changed = child && followed(key, child.values, after);
    if (changed) key.child.validate(changed);
    if (child) changeRow(run, child, changed, SHARED, depth + 1, key);
  }
}

/** Locks a row's clustered record, and gives its newest version. */
export function lockRow(run: MysqlRun, row: Pick<Version, "table" | "place">): Version | undefined {
  return run.once(() => {
    const newest = run.latest(row);
    const record = treesOf(row.table).clustered.recordOf(newest);
    if (record) lockRecord(run, record, EXCLUSIVE);
    return newest;
  });
}

/** Updates a locked row, or with no values deletes it. An update that changes nothing writes nothing. */
export function changeRow(
  run: MysqlRun,
  before: Version,
  values: Row | undefined,
  mode: number,
  depth = 0,
  cascading?: ForeignKey,
): Version {
  const { table } = before;
  const moves =
    values !== undefined && !agreeOn(table.identity?.columns ?? [], before.compared, table.compared(values));
  const after = values && (moves ? rowFor(run, table, values) : table.version(before.id, values));
  if (after === before) {
    run.rewrites.push({ row: before, before, after });
    return before;
  }
  run.perform(() => run.write(before, moves ? undefined : after));
  for (const tree of treesOf(table).all) {
    const record = tree.recordOf(before);
    const stays = record === tree.recordOf(after);
    if (record && !stays) run.perform(() => lockRecord(run, record, EXCLUSIVE));
    for (const key of keysToTree(tree)) changeChildren(run, key, before, values, depth);
    if (stays) continue;
    const obstacle = after && enter(run, tree, after, mode, cascading);
    if (obstacle) throw new Refused(obstacle.refusal);
  }
  run.changes.push({ row: before, before, after: moves ? undefined : after });
  if (after && moves) run.changes.push({ row: after, before: undefined, after });
  return after ?? before;
}
