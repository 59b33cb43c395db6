import type { Isolation } from "../../model/sql.js";
import type { Committed, Replacement } from "./snapshot.js";
import { type DatabaseState, ownerOfSession, type Session } from "./types.js";

/** Anything that a state holds and that its key must tell apart. */
export interface Keyed {
  readonly key: string;
}

/** A row as a snapshot still sees it, though another transaction has changed it and committed. */
export interface Missed extends Replacement {
  /** The lock modes that those transactions held on it. */
  readonly modes: number;
}

export interface LockRequest {
  readonly resource: string;
  /** Bits, whose meaning is the engine's. */
  readonly modes: number;
  readonly table?: string;
  /** Only for a lock on a name or a whole table: the modes that keep it out. */
  readonly conflicts?: number;
}

/** A lock that a connection holds outside its transactions. One that was taken twice is there twice. */
export interface Held {
  readonly session: Session;
  readonly resource: string;
  readonly modes: number;
  /** Absent for a lock on a name. */
  readonly table?: string;
}

/** A moment of a transaction that it can go back to. */
export interface Mark {
  readonly writes: readonly Replacement[];
  /** How many notes it had. */
  readonly notes: number;
  /** Only for a savepoint. */
  readonly locks?: ReadonlyMap<string, number>;
}

export interface Savepoint extends Mark {
  readonly name: string;
  /** The transaction had not yet used any table. */
  readonly first: boolean;
}

/** What one primitive operation of a statement gave. */
export type JournalEntry = undefined | boolean | number | string | Keyed;

/** A statement that stopped half-way. */
interface Pause {
  /** Undefined once there is nothing left to wait for. */
  readonly wants: LockRequest | undefined;
  readonly journal: readonly JournalEntry[];
  /** The transaction when the statement began. */
  readonly earlier: Mark;
}

/** It has no id and no start time: those would keep equal situations apart. */
export interface Transaction<Note extends Keyed = Keyed> {
  readonly session: Session;
  readonly isolation: Isolation;
  readonly single: boolean;
  readonly writes: readonly Replacement[];
  /** Its snapshot, as the difference from the committed data; undefined while it holds none. */
  readonly missed: readonly Missed[] | undefined;
  /** The modes held on each resource. */
  readonly locks: ReadonlyMap<string, number>;
  /** The engine's own bookkeeping, as a set. */
  readonly notes: readonly Note[];
  readonly savepoints: readonly Savepoint[];
  readonly pause: Pause | undefined;
  /** A cache. */
  key: string | undefined;
}

export interface State<Note extends Keyed = Keyed> extends DatabaseState {
  readonly committed: Committed;
  /** Those that wait are in the order in which they began to. */
  readonly transactions: readonly Transaction<Note>[];
  /** How many serial keys each table has given out. A rollback takes none back. */
  readonly sequences: ReadonlyMap<string, number>;
  /** The engine's bookkeeping that no transaction owns. It is dropped when the last one ends. */
  readonly notes: readonly Note[];
  readonly held: readonly Held[];
}

export function changed<Note extends Keyed>(
  transaction: Transaction<Note>,
  changes: Partial<Transaction<Note>>,
): Transaction<Note> {
  return { ...transaction, ...changes, key: undefined };
}

export function keyOfSet(items: readonly Keyed[]): string {
  if (items.length === 0) return "";
  return items
    .map((item) => item.key)
    .sort()
    .join();
}

export function keyOfReplacements(replacements: readonly (Replacement & Partial<Missed>)[]): string {
  return replacements
    .map(({ place, row, modes = "" }) => `${place}:${row?.key ?? ""}:${modes}`)
    .sort()
    .join();
}

function keyOfPause({ wants, journal, earlier }: Pause): string {
  const entries = journal.map((entry) => (typeof entry === "object" ? [entry.key] : entry));
  return `${wants?.resource}:${wants?.modes}|${keyOfReplacements(earlier.writes)}|${JSON.stringify(entries)}`;
}

function keyOfLocks(locks: Mark["locks"]): string {
  const held: string[] = [];
  locks?.forEach((modes, resource) => void held.push(`${resource}:${modes}`));
  return held.sort().join();
}

export function describeTransaction({
  isolation,
  single,
  writes,
  missed,
  locks,
  notes,
  savepoints,
  pause,
}: Transaction): string {
  const snapshot = missed ? keyOfReplacements(missed) : "-";
  const stopped = pause ? keyOfPause(pause) : "";
  const marks = savepoints.map(
    (mark) => `${mark.name}${mark.first}(${keyOfReplacements(mark.writes)};${keyOfLocks(mark.locks)})`,
  );
  return `${isolation}${single}|${keyOfReplacements(writes)}|${snapshot}|${keyOfLocks(locks)}|${keyOfSet(notes)}|${stopped}|${marks}`;
}

export function namedBlockers(
  { resource, conflicts = 0 }: LockRequest,
  own: Transaction,
  { transactions, held }: Pick<State, "transactions" | "held">,
): Session[] {
  const connection = ownerOfSession(own.session);
  return [
    ...transactions.filter((other) => other !== own && (other.locks.get(resource) ?? 0) & conflicts),
    ...held.filter(
      (lock) => lock.resource === resource && lock.modes & conflicts && ownerOfSession(lock.session) !== connection,
    ),
  ].map(({ session }) => session);
}

/** Thrown to stop a statement until it can have a lock. */
export class Wait {
  constructor(readonly request: LockRequest) {}
}
