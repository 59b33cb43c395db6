import { memoised } from "../../../model/collections.js";
import type { Row, RowLock, Value } from "../../../model/sql.js";
import { keyOfValues } from "../../expression/values.js";
import { agreeOn, hasValues, type Index, takenRefusal, uniqueValues } from "../indexes.js";
import { Refused, refuse } from "../refusal.js";
import type { Run } from "../run.js";
import type { LockRequest, Missed } from "../state.js";
import type { Table, Version } from "../table.js";
import { checkRivals, writerRequest } from "./conflicting-rows.js";
import { KEY_SHARE, NO_KEY_UPDATE, rowRequest, UPDATE } from "./locks.js";

/** A row's change since the snapshot, unless the transaction has written the row itself. */
export function missedChange(run: Run, row: Version): Missed | undefined {
  const missed = run.missed(row);
  return missed && !run.own.writes.some(({ place }) => place === row.place) ? missed : undefined;
}

export function keepsSnapshot(run: Run): boolean {
  return run.own.isolation !== "read committed";
}

export function refuseStale({ table }: Version): never {
  return refuse("serialization", `another transaction changed the row of ${table.name} after this one's snapshot`);
}

/** Locks a row that the snapshot showed, and gives the version to go on with. */
export function lockRow(run: Run, row: Version, mode: number, wait: RowLock["wait"]): Version | undefined {
  const missed = missedChange(run, row);
  const outdated = missed !== undefined && (mode !== KEY_SHARE || (missed.modes & UPDATE) !== 0);
  if (outdated && keepsSnapshot(run)) refuseStale(row);
  const newest = outdated ? run.latest(row) : row;
  if (!newest) return undefined;
  const request = rowRequest(row, mode);
  if (wait !== "wait" && run.isBlocked(request)) {
    return wait === "nowait" ? refuse("lock not available", `a row of ${row.table.name} is locked`) : undefined;
  }
  run.acquire(request);
  return newest;
}

/** A change to a column that a foreign key could refer to takes the strongest lock. */
export function writeMode(table: Table, changes: (columns: readonly string[]) => boolean): number {
  const isReferable = ({ key }: Index): boolean => key.kind !== "index" && !key.where && !key.parts;
  return table.indexes.some((index) => isReferable(index) && changes(index.columns)) ? UPDATE : NO_KEY_UPDATE;
}

export function modeToWrite(row: Version, values: Row | undefined): number {
  return values ? writeMode(row.table, (columns) => !agreeOn(columns, row.values, values)) : UPDATE;
}

/** Whoever writes a row holds its unique values. That is how a second writer of them comes to wait. */
function valueRequest({ table, name }: Index, values: readonly Value[]): LockRequest {
  return { resource: table.schema.names.of(name + keyOfValues(values)), modes: UPDATE, table: table.name };
}

/** Another row with the same values in a unique index, once no open transaction can change the answer. */
export function findDuplicate(run: Run, index: Index, row: Row, self?: Version): Version | undefined {
  const values = uniqueValues(index, row);
  if (!values) return undefined;
  run.waitFor(valueRequest(index, values));
  return run
    .latestRows(index.table, index.table.isPlainKey(index.columns) ? values[0] : undefined)
    .find(
      (other) =>
        other.place !== self?.place &&
        hasValues(other.compared, index.columns, values) &&
        index.holds?.(other.values) !== false,
    );
}

/** By index, the lock on the row's unique values. */
const valueLocksOf = memoised(({ table, values: row }: Version): (string | undefined)[] =>
  table.indexes.map((index) => {
    const values = uniqueValues(index, row);
    return values && valueRequest(index, values).resource;
  }),
);

/** Refuses values that another row has. Those that the row had before are its own. */
function holdValues(run: Run, written: Version | undefined, before: Version | undefined): void {
  const held = before ? valueLocksOf(before) : [];
  for (const lock of held) if (lock) run.hold(lock, UPDATE);
  written?.table.indexes.forEach((index, at) => {
    const lock = valueLocksOf(written)[at];
    if (!lock || lock === held[at]) return;
    if (findDuplicate(run, index, written.values, before)) throw new Refused(takenRefusal(index));
    run.hold(lock, UPDATE);
  });
}

/** Inserts, updates or deletes a row, which must be locked if it exists. */
export function writeRow(run: Run, table: Table, before?: Version, values?: Row): Version | undefined {
  const again = before && values && run.once(() => run.own.writes.some(({ place }) => place === before.place));
  const after = run.once(() => {
    const written = values && (before ? table.version(before.id, values) : run.newRow(table, values));
    holdValues(run, written, before);
    const row = written ?? before;
    if (row) run.write(row, written);
    if (row && table.rivalries.length > 0) run.hold(writerRequest(row).resource, UPDATE);
    return written;
  });
  const row = after ?? before;
  if (!row) return undefined;
  const change = { row, before, after, again };
  run.changes.push(change);
  checkRivals(run, change, undefined);
  return after;
}
