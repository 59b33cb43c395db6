/** PostgreSQL keeps foreign keys with triggers, which run queries of their own when the statement has ended. */
import type { Value } from "../../../model/sql.js";
import { changesChildren, detached, keyOnlyIn, orphanRefusal, referencedRefusal } from "../references.js";
import { Refused } from "../refusal.js";
import type { Change } from "../run.js";
import type { ForeignKey } from "../schema.js";
import { overlay } from "../snapshot.js";
import { keyOfSet } from "../state.js";
import { agreeOn, hasValues, type Table, type Version } from "../table.js";
import { KEY_SHARE, rowRequest } from "./locks.js";
import { keepsSnapshot, lockRow, missedChange, modeToWrite, type PostgresRun, refuseStale, writeRow } from "./rows.js";
import { readOf } from "./serializable.js";

type Moment = "statement" | "commit";

/** The rows with these values in a snapshot taken now. */
function lookUp(run: PostgresRun, table: Table, columns: readonly string[], values: readonly Value[]): Version[] {
  if (run.own.isolation === "serializable") run.note(readOf(table, columns, { prefix: values }));
  return run.once(() => {
    const rows = run.latestRows(table).filter((row) => hasValues(row.values, columns, values));
    return { key: keyOfSet(rows), rows };
  }).rows;
}

/** Locks a row that `lookUp` gave. Undefined when it no longer has the values. */
function lockFound(run: PostgresRun, row: Version, mode: number, columns: readonly string[]): Version | undefined {
  return run.once(() => {
    if (run.latest(row)) run.acquire(rowRequest(row, mode));
    const newest = run.latest(row);
    const stays = newest !== undefined && agreeOn(columns, row.values, newest.values);
    if (keepsSnapshot(run) && (mode === KEY_SHARE ? !stays : missedChange(run, row))) refuseStale(row);
    return stays ? newest : undefined;
  });
}

function hasParent(run: PostgresRun, { parent, parentColumns }: ForeignKey, values: readonly Value[]): boolean {
  const found = lookUp(run, parent, parentColumns, values);
  if (!keepsSnapshot(run)) return found.some((row) => lockFound(run, row, KEY_SHARE, parentColumns));
  // Here the transaction's own snapshot counts: a parent that it cannot see is none.
  return run.once(() =>
    overlay(run.visibleRows(parent), parent, run.own.writes).some(
      (row) => hasValues(row.values, parentColumns, values) && lockRow(run, row, KEY_SHARE, "wait"),
    ),
  );
}

function checkChild(run: PostgresRun, key: ForeignKey, { before, after, again }: Change): void {
  // An unchanged key is checked too, when the transaction updates a row for the second time.
  const values = keyOnlyIn(key.columns, after?.values, again ? undefined : before?.values);
  if (!after || !values) return;
  const stands = run.once(() => hasValues(run.latest(after)?.values ?? {}, key.columns, values));
  if (stands && !hasParent(run, key, values)) throw new Refused(orphanRefusal(key));
}

function changeChild(run: PostgresRun, key: ForeignKey, found: Version): void {
  const child = lockFound(run, found, modeToWrite(found, detached(key, found.values)), key.columns);
  if (!child) return;
  const values = detached(key, child.values);
  if (values) key.child.validate(values);
  writeRow(run, key.child, child, values);
}

function checkParent(run: PostgresRun, key: ForeignKey, { before, after }: Change, moment: Moment): void {
  const values = keyOnlyIn(key.parentColumns, before?.values, after?.values);
  const acts = !after && changesChildren(key);
  const restricts = !after && key.onDelete === "restrict";
  if (!values || moment !== (key.deferred && !acts && !restricts ? "commit" : "statement")) return;
  if (!acts && !restricts && lookUp(run, key.parent, key.parentColumns, values).length > 0) return;
  for (const child of lookUp(run, key.child, key.columns, values)) {
    if (acts) changeChild(run, key, child);
    else if (lockFound(run, child, KEY_SHARE, key.columns)) throw new Refused(referencedRefusal(key));
  }
}

/** Cascades add to the run's changes, so that they are checked in their turn. */
export function enforceForeignKeys(run: PostgresRun, changes: readonly Change[], moment: Moment): void {
  for (const change of changes) {
    const { table } = change.row;
    for (const key of table.schema.keysTo(table)) checkParent(run, key, change, moment);
    for (const key of table.schema.keysFrom(table)) {
      if (key.deferred === (moment === "commit")) checkChild(run, key, change);
    }
  }
}

export function hasDeferredKeys({ row: { table } }: Change): boolean {
  const isDeferred = (key: ForeignKey): boolean => key.deferred;
  return table.schema.keysFrom(table).some(isDeferred) || table.schema.keysTo(table).some(isDeferred);
}
