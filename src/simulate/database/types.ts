import type { Given } from "../../model/design.js";
import type { Control, Isolation, Row, Select, Statement, Value } from "../../model/sql.js";

/** What an expression needs from whoever runs it. */
export interface Environment {
  /** NULL when unbound. */
  variable(name: string): Value;
  now(): number;
  /** Fresh on each call. */
  uuid(): string;
  /** Picks one of `count` ways to go on, from 0. The explorer tries each. */
  choose(count: number): number;
}

export interface StoredRow {
  /** The same for every version of one row, and unique within its table. */
  readonly id: string;
  readonly values: Row;
}

/** Committed data at one moment. A table that has not changed keeps the same array. */
export interface Snapshot {
  /** In key order. */
  rows(table: string): readonly StoredRow[];
  /** The tables that hold rows. */
  tables(): readonly string[];
  /** Equal for equal data. */
  readonly key: string;
}

/** A transaction's place. Sessions `2n` and `2n + 1` share connection `n`. */
export type Session = number;

/** Immutable. Open transactions, their locks and their waits are the database's own business. */
export interface DatabaseState {
  readonly committed: Snapshot;
}

export interface RowChange {
  readonly table: string;
  readonly id: string;
  /** Absent for an insert. */
  readonly before?: Row;
  /** Absent for a delete. */
  readonly after?: Row;
}

interface RowRead {
  readonly table: string;
  readonly row: StoredRow;
}

export interface Refusal {
  /** A `deadlock` here is a wait that the engine can tell beforehand would be in vain. */
  readonly reason:
    | "unique"
    | "foreign key"
    | "not null"
    | "check"
    | "serialization"
    | "deadlock"
    | "lock not available"
    | "data";
  /** In plain words: "members.email is taken". */
  readonly detail: string;
  /** The unique key that refuses. */
  readonly key?: { readonly table: string; readonly columns: readonly string[] };
}

export interface StatementResult {
  /** What SELECT or RETURNING gave, by `Prepared.columns`. */
  readonly rows: readonly Row[];
  /** Rows returned or matched. MySQL's upsert counts 2 for a row that it changes, and 0 for one that it leaves. */
  readonly count: number;
  /** The row versions that met a condition anywhere in the statement, subqueries included. */
  readonly reads: readonly RowRead[];
  /** With those that cascades made, and updates that left a row as it was. */
  readonly changes: readonly RowChange[];
  /** What `LAST_INSERT_ID()` gives from now on, where the statement changed that. */
  readonly insertId?: Value;
  /** Of a statement that is run row by row and has more to write: what to pass as `done` for the next row. */
  readonly rest?: readonly string[];
}

export type Execution<State> =
  | { readonly status: "done"; readonly state: State; readonly answer: StatementResult }
  /** Stopped half-way, keeping its locks. Execute it again once it is `woken`. */
  | { readonly status: "waiting"; readonly state: State; readonly table?: string }
  /** The transaction is rolled back in `state`. One that `survives` has lost only this statement, or a savepoint's work. */
  | { readonly status: "refused"; readonly state: State; readonly refusal: Refusal; readonly survives?: boolean };

export interface Commit<State> {
  readonly state: State;
  /** The net change to each row; empty when refused. */
  readonly changes: readonly RowChange[];
  readonly refusal?: Refusal;
}

/** How a statement outside BEGIN takes effect, where that is not as one transaction that others can see under way. */
export interface Manner {
  /** Nobody can tell its work from its commit. */
  readonly commitsAtOnce?: boolean;
  /** Each row that it writes is committed by itself. `always` where the statement cannot be tried out whole first. */
  readonly rowByRow?: boolean | "always";
  /** It looks for a row and then inserts one, and no key keeps another from doing the same in between. */
  readonly looksFirst?: boolean;
}

/** A statement compiled to closures. */
export interface Prepared {
  /** The names that it binds. */
  readonly columns: readonly string[];
  readonly manner?: Manner;
}

/** A model of a design's databases. Every method is pure. */
export interface Database<State extends DatabaseState = DatabaseState> {
  /** Fills in defaults and coerces values; a refusal when the rows break a constraint. */
  load(tables: Given["tables"]): State | Refusal;
  /** One that names no table goes to the store of the table `beside`. */
  prepare(statement: Statement | Control, beside?: string): Prepared;
  /** Every statement runs in a transaction. `single` marks one that stands for a statement outside BEGIN. */
  begin(state: State, session: Session, isolation: Isolation | undefined, single: boolean): State;
  /** With `done`, a statement that goes row by row writes only its next row. */
  execute(
    state: State,
    session: Session,
    statement: Prepared,
    environment: Environment,
    done?: readonly string[],
  ): Execution<State>;
  commit(state: State, session: Session): Commit<State>;
  /** Also abandons a wait. Does nothing where no transaction is open. */
  rollback(state: State, session: Session): State;
  /** Gives up the locks that the session's connection holds outside any transaction. */
  disconnect(state: State, session: Session): State;
  /** Reads a snapshot, with no transaction and no lock. */
  query(snapshot: Snapshot, query: Select, environment: Environment): StatementResult;
  /** The sessions that a waiting session waits for. */
  waitsFor(state: State, session: Session): readonly Session[];
  /** Waiting sessions that may go on. One of them moves before anything else does. */
  woken(state: State): readonly Session[];
  /** Equal for sessions in equal positions; empty with no transaction. It holds no session's number. */
  sessionKey(state: State, session: Session): string;
  /** Everything else in the state: committed data and sequences. */
  sharedKey(state: State): string;
  /** What ties sessions together by number (queue order, read-write conflicts). Empty lets equal ones be swapped. */
  linkKey(state: State): string;
}

export function ownerOfSession(session: Session): number {
  return session >> 1;
}

/** Why a statement reads a table. Engines lock by it. */
export type Purpose =
  /** Anywhere in a SELECT. */
  | "query"
  /** To find the rows that it changes. */
  | "update"
  | "delete"
  /** In INSERT ... SELECT, or in a subquery of an UPDATE of one table. */
  | "copy"
  /** Anywhere else in a statement that writes. */
  | "consult";
