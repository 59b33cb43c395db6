import type { Row, RowLock, Statement, Value } from "../../model/sql.js";
import type { VersionChange } from "./changes.js";
import type { Index } from "./indexes.js";
import type { IndexRange } from "./range.js";
import type { Locking, Run } from "./run.js";
import type { Keyed, LockRequest, Mark, State, Transaction } from "./state.js";
import type { Table, Version } from "./table.js";
import type { Manner, Purpose, Refusal } from "./types.js";

/** One table in one FROM clause. */
export interface Scan {
  readonly table: Table;
  /** Undefined for the whole table in key order. */
  readonly index: Index | undefined;
  readonly descending: boolean;
  readonly purpose: Purpose;
  readonly lock: RowLock | undefined;
  /** The columns that the statement uses. */
  readonly needed: ReadonlySet<string>;
  /** Whether the statement reads no other table beside it. */
  readonly alone: boolean;
}

export interface RowVisitor {
  /** Evaluated only by an engine that looks rows up. */
  ranges(): readonly IndexRange[];
  /** The value of the table's plain key, where the statement names its one row by that. */
  key(): Value | undefined;
  matches(row: Version): boolean;
  /** Gets each row that has just matched. False ends the scan. */
  visit(row: Version): boolean;
}

export interface ConflictPolicy {
  /** The unique indexes on which a duplicate is no error. */
  readonly arbiters: readonly Index[];
  /** It names no key, so an exclusion constraint counts too. */
  readonly any: boolean;
  /** The columns that an upsert sets; undefined when it does nothing. */
  readonly sets: readonly string[] | undefined;
}

/** The new row, or the duplicate (locked) for an upsert to change; undefined when the row was left out. */
export type Insertion = { readonly row: Version; readonly duplicate: boolean } | undefined;

/** What a query needs from an engine. Any method may throw, to wait or to refuse. */
export interface RowReader {
  /** Whether `scan` locks rows as it meets them, in the order of its index, so that stopping early matters. */
  locksAsItScans(scan: Scan): boolean;
  /** False when the visitor ended it. */
  scan(scan: Scan, visitor: RowVisitor): boolean;
  /** Locks a row that a scan gave. Returns its newest version, or undefined when it is gone or skipped. */
  lock(row: Version, lock: RowLock): Version | undefined;
}

/** One engine's tables, as one statement sees them. */
export interface Storage extends RowReader {
  /** As `lock`, for a row about to get these values, or to be deleted. */
  claim(row: Version, values: Row | undefined): Version | undefined;
  insert(table: Table, values: Row, policy: ConflictPolicy | undefined): Insertion;
  update(row: Version, values: Row): Version;
  remove(row: Version): void;
  /** Ends the statement. */
  finish(): void;
}

/** A statement as a whole, for an engine to which that matters. */
export interface Plan {
  readonly statement: Statement;
  /** The table that it writes, or else the first that it reads. */
  readonly table: Table | undefined;
  readonly store: string;
  /** It writes, or locks what it reads. */
  readonly writes: boolean;
  /** The columns that it names in SET. */
  readonly sets: readonly string[];
}

/** Everything that differs between the databases. */
export interface Engine<Note extends Keyed = Keyed> extends Locking<Note> {
  /** Begins a statement. It may throw, to wait or to refuse. */
  open(run: Run<Note>, plan: Plan): Storage;
  manner?(plan: Plan): Manner;
  /** What BEGIN IMMEDIATE does. */
  reserve?(run: Run<Note>, store: string): void;
  /** Hears that a statement has to wait. It may refuse it instead. */
  onWait?(run: Run<Note>, request: LockRequest): void;
  /** Whether the order in which sessions began to wait matters. */
  readonly queues: boolean;
  /** Takes back what the run's transaction did after the mark. */
  undo(run: Run<Note>, mark: Mark): void;
  /** Where a transaction goes back to when one of its statements is refused; undefined where it ends. */
  markAfterRefusal(run: Run<Note>, refusal: Refusal): Mark | undefined;
  /** The last checks of a transaction; it may refuse. */
  beforeCommit?(state: State<Note>, ending: Transaction<Note>, changes: readonly VersionChange[]): void;
  /** Both get the state without the transaction that ended. */
  afterCommit(state: State<Note>, ended: Transaction<Note>, changes: readonly VersionChange[]): State<Note>;
  afterRollback?(state: State<Note>, ended: Transaction<Note>): State<Note>;
}

/** A scan that takes no locks. */
export function visitAll(rows: readonly Version[], visitor: RowVisitor): boolean {
  return rows.every((row) => !visitor.matches(row) || visitor.visit(row));
}
