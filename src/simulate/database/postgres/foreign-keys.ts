import { memoised } from "../../../model/collections.js";
/** PostgreSQL keeps foreign keys with triggers, which run queries of their own when the statement has ended. */
import type { Row, Value } from "../../../model/sql.js";
import type { VersionChange } from "../changes.js";
import type { Engine } from "../engine.js";
import { agreeOn, hasValues } from "../indexes.js";
import { useTable } from "../named-locks.js";
import { actionOf, followed, keyOnlyIn, orphanRefusal, referencedRefusal } from "../references.js";
import { Refused, refuse } from "../refusal.js";
import { Run } from "../run.js";
import type { ForeignKey } from "../schema.js";
import { overlay } from "../snapshot.js";
import { keyOfSet, type State, type Transaction, Wait } from "../state.js";
import { beforeWrite } from "../statements/row-writes.js";
import type { Table, Version } from "../table.js";
import { checkRivals } from "./conflicting-rows.js";
import { KEY_SHARE, rowRequest } from "./locks.js";
import { keepsSnapshot, lockRow, missedChange, modeToWrite, refuseStale, writeRow } from "./rows.js";
import { readOf } from "./serializable.js";

type Moment = "statement" | "commit";

/** The rows with these values in a snapshot taken now. */
function lookUp(run: Run, table: Table, columns: readonly string[], values: readonly Value[]): Version[] {
  useTable(run, table, "row share");
  if (run.own.isolation === "serializable") run.note(readOf(table, columns, { prefix: values }));
  return run.once(() => {
    const key = table.isPlainKey(columns) ? values[0] : undefined;
    const rows = run.latestRows(table, key).filter((row) => hasValues(row.compared, columns, values));
    return { key: keyOfSet(rows), rows };
  }).rows;
}

/** Locks a row that `lookUp` gave. Undefined when it no longer has the values. */
function lockFound(run: Run, row: Version, mode: number, columns: readonly string[]): Version | undefined {
  return run.once(() => {
    if (run.latest(row)) run.acquire(rowRequest(row, mode));
    const newest = run.latest(row);
    const stays = newest !== undefined && agreeOn(columns, row.compared, newest.compared);
    if (keepsSnapshot(run) && (mode === KEY_SHARE ? !stays : missedChange(run, row))) refuseStale(row);
    return stays ? newest : undefined;
  });
}

function hasParent(run: Run, { parent, parentColumns }: ForeignKey, values: readonly Value[]): boolean {
  const found = lookUp(run, parent, parentColumns, values);
  if (!keepsSnapshot(run)) return found.some((row) => lockFound(run, row, KEY_SHARE, parentColumns));
  // Here the transaction's own snapshot counts: a parent that it cannot see is none.
  return run.once(() =>
    overlay(run.visibleRows(parent), parent, run.own.writes).some(
      (row) => hasValues(row.compared, parentColumns, values) && lockRow(run, row, KEY_SHARE, "wait"),
    ),
  );
}

function checkChild(run: Run, key: ForeignKey, { before, after, again }: VersionChange): void {
  // An unchanged key is checked too, when the transaction updates a row for the second time.
  const values = keyOnlyIn(key.columns, after?.compared, again ? undefined : before?.compared);
  if (!after || !values) return;
  const stands = run.once(() => hasValues(run.latest(after)?.compared ?? {}, key.columns, values));
  if (stands && !hasParent(run, key, values)) throw new Refused(orphanRefusal(key));
}

function changeChild(run: Run, key: ForeignKey, found: Version, parent: Row | undefined): void {
  const child = lockFound(run, found, modeToWrite(found, followed(key, found.values, parent)), key.columns);
  if (!child) return;
  const proposed = followed(key, child.values, parent);
  const values = beforeWrite(run, key.child, child.values, proposed);
  if (!values) return;
  if (proposed) key.child.validate(values);
  writeRow(run, key.child, child, proposed && values);
}

function checkParent(run: Run, key: ForeignKey, { before, after }: VersionChange, moment: Moment): void {
  const values =
    keyOnlyIn(key.parentColumns, before?.values, after?.values) && keyOnlyIn(key.parentColumns, before?.compared);
  const acts = actionOf(key, after?.values) !== undefined;
  const restricts = !after && key.onDelete === "restrict";
  if (!values || moment !== (key.deferred && !acts && !restricts ? "commit" : "statement")) return;
  if (!acts && !restricts && lookUp(run, key.parent, key.parentColumns, values).length > 0) return;
  if (acts) useTable(run, key.child, "row exclusive");
  for (const child of lookUp(run, key.child, key.columns, values)) {
    if (acts) changeChild(run, key, child, after?.values);
    else if (lockFound(run, child, KEY_SHARE, key.columns)) throw new Refused(referencedRefusal(key));
  }
}

/** What each row set off. Cascades add to the run's changes, so that they are checked in their turn. */
export function runRowEvents(run: Run, changes: readonly VersionChange[], moment: Moment): void {
  for (const change of changes) {
    const { table } = change.row;
    for (const key of table.schema.keysTo(table)) checkParent(run, key, change, moment);
    for (const key of table.schema.keysFrom(table)) {
      if (key.deferred === (moment === "commit")) checkChild(run, key, change);
    }
    checkRivals(run, change, moment);
    if (moment === "statement" && table.entity.triggers)
      run.fire?.(table, "after", change.before?.values, change.after?.values);
  }
}

const hasDeferredKeys = memoised((table: Table): boolean => {
  const keys = [...table.schema.keysFrom(table), ...table.schema.keysTo(table)];
  return keys.some(({ deferred }) => deferred) || table.rivalries.some(({ deferred }) => deferred === "commit");
});

export function checkDeferredKeys(
  engine: Engine,
  state: State,
  ending: Transaction,
  changes: readonly VersionChange[],
): void {
  if (!changes.some(({ row }) => hasDeferredKeys(row.table))) return;
  try {
    runRowEvents(new Run(engine, state, ending), changes, "commit");
  } catch (thrown) {
    // A commit is one move. Waiting and then going on is the same as committing after the other has ended.
    if (thrown instanceof Wait) refuse("foreign key", "a deferred check met a row that another transaction holds");
    throw thrown;
  }
}
