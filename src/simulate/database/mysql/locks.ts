import type { Run } from "../run.js";
import { changed, type LockRequest, type Transaction } from "../state.js";
import type { Version } from "../table.js";
import type { Contents, IndexRecord } from "./records.js";

export type MysqlRun = Run<IndexRecord>;

type MysqlTransaction = Transaction<IndexRecord>;

export const SHARED = 1;
const WRITING = 2;
export const EXCLUSIVE = SHARED | WRITING;
/** The gap before the record. Gap locks keep out inserts and nothing else; with a record lock it is a next-key lock. */
export const GAP = 4;
/** Asked for on the record after a new one, and never held. */
export const INSERT_INTENTION = 8;
/** Marks a request that checks a constraint, which protects gaps at every isolation level. */
export const CHECKING = 16;

function conflictsOf(modes: number): number {
  if (modes & INSERT_INTENTION) return GAP;
  if (modes & WRITING) return EXCLUSIVE;
  return modes & SHARED ? WRITING : 0;
}

/** Holders block, and so do those who asked earlier and still wait. */
export function blockers(
  request: LockRequest,
  own: MysqlTransaction,
  all: readonly MysqlTransaction[],
): MysqlTransaction[] {
  const { resource } = request;
  const held = own.locks.get(resource) ?? 0;
  const conflicts = conflictsOf(request.modes & ~held);
  const position = own.pause ? all.indexOf(own) : all.length;
  // A writer overtakes another that is waiting for its shared lock anyway.
  const overtakes = (wanted: number): boolean => (request.modes & wanted & WRITING) !== 0 && (held & SHARED) !== 0;
  return all.filter((other, at) => {
    if (other === own) return false;
    const wants = at < position ? other.pause?.wants : undefined;
    const queued = wants?.resource === resource && !overtakes(wants.modes) ? wants.modes : 0;
    return (((other.locks.get(resource) ?? 0) | queued) & conflicts) !== 0;
  });
}

export function locksGaps({ isolation }: MysqlTransaction): boolean {
  return isolation !== "read committed";
}

export function contentsOf(run: MysqlRun): Contents {
  return { committed: run.start.committed, transactions: run.transactions, notes: run.start.notes };
}

export function requestFor(record: IndexRecord, modes: number): LockRequest {
  const { end, index } = record.tree;
  return { resource: record.key, modes: record === end ? modes & ~EXCLUSIVE : modes, table: index.table.name };
}

export function grant(run: MysqlRun, { resource, modes }: LockRequest): void {
  run.hold(resource, run.held(resource) | (modes & (EXCLUSIVE | GAP)));
}

export function lockRecord(run: MysqlRun, record: IndexRecord, modes: number): void {
  const request = requestFor(record, modes);
  run.waitFor(request);
  grant(run, request);
}

/** The row that a locked record stands for; undefined when the record is marked as deleted. */
export function rowAt(run: MysqlRun, record: IndexRecord): Version | undefined {
  const row = run.latest({ table: record.tree.index.table, place: record.place });
  return record.tree.recordOf(row) === record ? row : undefined;
}

/** As the record is now, before any lock: whoever has changed it and not yet committed counts. */
export function isMarkedDeleted(run: MysqlRun, record: IndexRecord): boolean {
  const writer = run.transactions.find(({ locks }) => (locks.get(record.key) ?? 0) & WRITING);
  const write = writer?.writes.find(({ place }) => place === record.place);
  return write ? record.tree.recordOf(write.row) !== record : !rowAt(run, record);
}

/** When a record is taken out, its gap joins the next one, and so do the locks on it. Whoever waited tries again. */
export function inherit(transaction: MysqlTransaction, removed: IndexRecord, heir: IndexRecord): MysqlTransaction {
  const { pause } = transaction;
  const held = transaction.locks.get(removed.key) ?? 0;
  const wanted = pause?.wants?.resource === removed.key ? pause.wants.modes : 0;
  if (held === 0 && wanted === 0) return transaction;
  const modes = held | wanted;
  const locks = new Map(transaction.locks);
  locks.delete(removed.key);
  if (modes & (locksGaps(transaction) ? EXCLUSIVE | GAP : CHECKING))
    locks.set(heir.key, (locks.get(heir.key) ?? 0) | GAP);
  return changed(transaction, { locks, pause: pause && wanted ? { ...pause, wants: undefined } : pause });
}
