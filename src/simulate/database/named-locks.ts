/** Locks on names and on whole tables. Both engines keep them apart from their row locks. */
import { TABLE_LOCK_MODES, type TableLock } from "../../model/sql.js";
import type { LockFunction } from "../../sql/functions.js";
import { refuse } from "./refusal.js";
import type { Run } from "./run.js";
import type { Held, LockRequest } from "./state.js";
import type { Table } from "./table.js";
import { ownerOfSession, type Session } from "./types.js";

/** PostgreSQL's table of conflicting modes: a row for each, in their order. */
const CONFLICTS = ["00000001", "00000011", "00001111", "00011111", "00110111", "00111111", "01111111", "11111111"];
const AS_POSTGRES: Readonly<Partial<Record<TableLock["mode"], TableLock["mode"]>>> = {
  read: "share",
  write: "access exclusive",
};

function requestOf(resource: string, mode: TableLock["mode"], table?: string): LockRequest {
  const at = TABLE_LOCK_MODES.indexOf(AS_POSTGRES[mode] ?? mode);
  return { resource, modes: 0b1000_0000 >> at, conflicts: Number.parseInt(CONFLICTS[at] ?? "", 2), table };
}

function tableRequest(table: string, mode: TableLock["mode"]): LockRequest {
  return requestOf(`table ${table}`, mode, table);
}

/** A connection's locks are filed under the first of its sessions. */
function holderOf(session: Session): Session {
  return ownerOfSession(session) * 2;
}

export function withoutLocksOf(held: readonly Held[], session: Session, tablesOnly: boolean): readonly Held[] {
  const goes = (lock: Held): boolean => lock.session === holderOf(session) && (!tablesOnly || lock.table !== undefined);
  return held.some(goes) ? held.filter((lock) => !goes(lock)) : held;
}

function take(run: Run, request: LockRequest, forConnection: boolean): void {
  if (!forConnection) run.acquire(request);
  else {
    run.waitFor(request);
    run.connectionLocks = [
      ...run.connectionLocks,
      { session: holderOf(run.own.session), resource: request.resource, modes: request.modes, table: request.table },
    ];
  }
}

/** Whether the lock was taken or released, or is free. NULL where there was nothing to release. */
export function useNamedLock(run: Run, name: string, { action, session, shared }: LockFunction): boolean | null {
  const request = requestOf(`name ${name}`, shared ? "share" : "exclusive");
  const result = run.once(() => {
    const holders = run.connectionLocks.filter(({ resource }) => resource === request.resource);
    if (action === "look") return holders.length === 0;
    if (action === "release") {
      const own = holders.find((lock) => lock.session === holderOf(run.own.session) && lock.modes === request.modes);
      run.connectionLocks = run.connectionLocks.filter((lock) => lock !== own);
      return holders.length > 0 ? own !== undefined : undefined;
    }
    if (action === "try" && run.isBlocked(request)) return false;
    take(run, request, session);
    return true;
  });
  return result ?? null;
}

/** LOCK TABLE. MySQL's belongs to the connection, replaces those that it had, and takes tables in the order of their names. */
export function lockTables(run: Run, locks: readonly TableLock[], nowait: boolean): void {
  const forConnection = locks.some(({ mode }) => AS_POSTGRES[mode]);
  if (forConnection) run.perform(() => unlockTables(run));
  for (const { table, mode } of forConnection ? locks.toSorted((a, b) => (a.table < b.table ? -1 : 1)) : locks) {
    run.perform(() => {
      const request = tableRequest(table, mode);
      if (nowait && run.isBlocked(request)) refuse("lock not available", `${table} is locked`);
      take(run, request, forConnection);
    });
  }
}

export function unlockTables(run: Run): void {
  run.connectionLocks = withoutLocksOf(run.connectionLocks, run.own.session, true);
}

/** The lock that any statement takes on a table that it uses. It is kept only where some step locks that table. */
export function useTable(run: Run, { name, schema }: Table, mode: TableLock["mode"]): void {
  if (schema.features.lockedTables.has(name)) run.perform(() => run.acquire(tableRequest(name, mode)));
}
