import type { Row, Value } from "../../model/sql.js";
import { serialValue } from "../generated.js";
import type { VersionChange } from "./changes.js";
import { type Committed, overlay, type Replacement } from "./snapshot.js";
import {
  type Held,
  type JournalEntry,
  type Keyed,
  keyOfReplacements,
  type LockRequest,
  type Mark,
  type Missed,
  namedBlockers,
  type State,
  type Transaction,
  Wait,
} from "./state.js";
import type { Table, Version } from "./table.js";
import type { Purpose } from "./types.js";

/** The part of an engine that a run asks. */
export interface Locking<Note extends Keyed> {
  /** The transactions that keep `own` from a lock. Those that wait stand in `all` in the order of their coming. */
  blockers(request: LockRequest, own: Transaction<Note>, all: readonly Transaction<Note>[]): Transaction<Note>[];
}

/** Runs a table's triggers for one row. Gives the row to go on with; undefined where one says to leave it out. */
export type Fire = (
  table: Table,
  timing: "before" | "after",
  before: Row | undefined,
  after: Row | undefined,
) => Row | undefined;

/** What a statement inside a trigger sees: the moment at which it began. */
interface Sight extends Keyed {
  readonly committed: Committed;
  readonly writes: readonly Replacement[];
}

type Draft<Note extends Keyed> = { -readonly [Field in keyof Transaction<Note>]: Transaction<Note>[Field] };

/**
 * One go at one statement, over a draft of its transaction.
 *
 * A statement that has waited is run again from its start. Whatever it did to the database, and whatever it learnt
 * that may since have changed, went through `once`, which then gives the same results from the journal.
 */
export class Run<Note extends Keyed = Keyed> {
  readonly own: Draft<Note>;
  /** Includes `own`. An engine may replace the others. */
  transactions: readonly Transaction<Note>[];
  /** What the statement was waiting for, if it is being resumed. */
  readonly awaited: LockRequest | undefined;
  /** Of the statement that is running, which may be one inside a trigger. */
  changes: VersionChange[] = [];
  /** The columns that it names in SET, by table. */
  sets: Map<Table, readonly string[]> | undefined;
  /** Those of the statements that triggers have finished. */
  readonly triggered: VersionChange[] = [];
  fire: Fire | undefined;
  /** Why the outermost statement reads other tables. */
  purpose: Purpose = "query";
  connectionLocks: readonly Held[];
  /** The transaction when the statement began. */
  readonly earlier: Mark;
  depth = 0;
  /** Rows that were given the values they had, where the engine then writes nothing. */
  readonly rewrites: VersionChange[] = [];
  #sight: Sight | undefined;
  readonly #journal: JournalEntry[];
  #replayed = 0;
  #sequences: ReadonlyMap<string, number>;
  #locks: Map<string, number> | undefined;

  constructor(
    private readonly engine: Locking<Note>,
    readonly start: State<Note>,
    transaction: Transaction<Note>,
  ) {
    // Written out because every statement makes one, and a spread costs many times as much.
    const { session, isolation, single, writes, missed, locks, notes, savepoints, pause } = transaction;
    this.own = {
      session,
      isolation,
      single,
      writes,
      missed,
      locks,
      notes,
      savepoints,
      pause: undefined,
      key: undefined,
    };
    this.transactions = start.transactions.map((other) => (other === transaction ? this.own : other));
    this.awaited = pause?.wants;
    this.earlier = pause?.earlier ?? { writes, notes: notes.length };
    this.connectionLocks = start.held;
    this.#journal = pause ? [...pause.journal] : [];
    this.#sequences = start.sequences;
  }

  /** An operation that waits is tried again whole, so it must take its locks first and write last. Never nest it. */
  once<Result extends JournalEntry>(operation: () => Result): Result {
    if (this.#replayed === this.#journal.length) this.#journal.push(operation());
    return this.#journal[this.#replayed++] as Result;
  }

  /** As `once`, for an operation with no result. */
  perform(operation: () => void): void {
    this.once(() => {
      operation();
      return undefined;
    });
  }

  /** Runs a statement of a trigger. It sees all that was written before it, and at read committed has a new snapshot. */
  nested<Result>(statement: () => Result): Result {
    const [sight, changes, sets] = [this.#sight, this.changes, this.sets];
    this.#sight = this.once((): Sight => {
      const [{ committed }, { writes }] = [this.start, this.own];
      return { key: `${committed.exactKey}/${keyOfReplacements(writes)}`, committed, writes };
    });
    [this.changes, this.sets] = [[], undefined];
    this.depth += 1;
    const result = statement();
    this.depth -= 1;
    this.triggered.push(...this.changes);
    [this.#sight, this.changes, this.sets] = [sight, changes, sets];
    return result;
  }

  /** A row's change since the running statement's snapshot. */
  missed({ table, place }: Version): Missed | undefined {
    if (!this.#sight || this.own.isolation !== "read committed")
      return this.own.missed?.find((row) => row.place === place);
    const row = this.#sight.committed.find(table, place);
    return row === this.start.committed.find(table, place) ? undefined : { table, place, row, modes: -1 };
  }

  serial(table: Table): number {
    return this.once(() => {
      const count = (this.#sequences.get(table.name) ?? 0) + 1;
      this.#sequences = new Map(this.#sequences).set(table.name, count);
      return serialValue(table.position, count);
    });
  }

  get hasLearntNothing(): boolean {
    return this.#journal.every((entry) => entry === undefined);
  }

  /** Forgets all that a statement outside BEGIN has done and seen, so that after a wait it begins anew. */
  startOver(): void {
    this.#journal.length = 0;
    [this.own.writes, this.own.locks, this.own.missed] = [[], new Map(), undefined];
  }

  takeSnapshot(): void {
    this.own.missed ??= [];
  }

  /** The snapshot, with what the transaction wrote before this statement. With a `key`, rows that lack it may be left out. */
  visibleRows(table: Table, key?: Value): readonly Version[] {
    const fresh = this.own.isolation === "read committed" ? this.#sight?.committed.rows(table.name) : undefined;
    const seen = fresh ?? overlay(this.#committedRows(table, key), table, this.own.missed ?? []);
    return overlay(seen, table, (this.#sight ?? this.earlier).writes);
  }

  /** The newest committed rows, with all that the transaction has written. */
  latestRows(table: Table, key?: Value): readonly Version[] {
    return overlay(this.#committedRows(table, key), table, this.own.writes);
  }

  #committedRows({ name }: Table, key: Value | undefined): readonly Version[] {
    return key === undefined ? this.start.committed.rows(name) : this.start.committed.rowsWithKey(name, key);
  }

  latest({ table, place }: Pick<Version, "table" | "place">): Version | undefined {
    const write = this.own.writes.find((other) => other.place === place);
    return write ? write.row : this.start.committed.find(table, place);
  }

  /** A first version, with an id that no row has, in any transaction's sight. */
  newRow(table: Table, values: Row): Version {
    const isTaken = (place: string): boolean =>
      this.start.committed.find(table, place) !== undefined ||
      this.transactions.some(({ writes, missed = [] }) => [...writes, ...missed].some((row) => row.place === place));
    return table.version(table.freeId(values, isTaken), values);
  }

  write({ table, place }: Version, row: Version | undefined): void {
    this.own.writes = [...this.own.writes.filter((write) => write.place !== place), { table, place, row }];
  }

  hasChanged({ place }: Version): boolean {
    return this.changes.some((change) => change.row.place === place);
  }

  note(note: Note): void {
    if (!this.own.notes.some(({ key }) => key === note.key)) this.own.notes = [...this.own.notes, note];
  }

  held(resource: string): number {
    return this.own.locks.get(resource) ?? 0;
  }

  /** Sets the modes held on a resource, whoever else holds it. */
  hold(resource: string, modes: number): void {
    if (modes === this.held(resource)) return;
    if (this.#locks !== this.own.locks) this.#locks = new Map(this.own.locks);
    if (modes === 0) this.#locks.delete(resource);
    else this.#locks.set(resource, modes);
    this.own.locks = this.#locks;
  }

  isBlocked(request: LockRequest): boolean {
    if (request.conflicts)
      return (
        namedBlockers(request, this.own, { transactions: this.transactions, held: this.connectionLocks }).length > 0
      );
    return this.transactions.length > 1 && this.engine.blockers(request, this.own, this.transactions).length > 0;
  }

  /** Waits until the lock could be had, and does not take it. */
  waitFor(request: LockRequest): void {
    if (this.isBlocked(request)) throw new Wait(request);
  }

  acquire(request: LockRequest): void {
    this.waitFor(request);
    this.hold(request.resource, this.held(request.resource) | request.modes);
  }

  /** The state that the statement leaves, having ended or having stopped to wait. */
  leave(wants?: LockRequest): State<Note> {
    const { own, start } = this;
    let { transactions } = this;
    if (wants) {
      own.pause = { wants, journal: this.#journal, earlier: this.earlier };
      transactions = [...transactions.filter((other) => other !== own), own];
    } else if (own.isolation === "read committed") own.missed = undefined;
    return {
      committed: start.committed,
      transactions,
      sequences: this.#sequences,
      notes: start.notes,
      held: this.connectionLocks,
    };
  }
}
