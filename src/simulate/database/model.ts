import { memoised } from "../../model/collections.js";
import type { Given } from "../../model/design.js";
import { ENGINES, levelOn } from "../../model/engines/index.js";
import type { Control, Isolation, Select, Statement } from "../../model/sql.js";
import { rowChange, type VersionChange } from "./changes.js";
import type { Engine } from "./engine.js";
import { load } from "./load.js";
import { withoutLocksOf } from "./named-locks.js";
import { refusalIn } from "./refusal.js";
import { Run } from "./run.js";
import type { Schema } from "./schema.js";
import type { Committed } from "./snapshot.js";
import {
  changed,
  describeTransaction,
  type Keyed,
  keyOfSet,
  type Missed,
  namedBlockers,
  type State,
  type Transaction,
  Wait,
} from "./state.js";
import { compileControl } from "./statements/control.js";
import { type CompiledStatement, compileStatement, NO_ANSWER } from "./statements/statement.js";
import type {
  Commit,
  Database,
  Environment,
  Execution,
  Prepared,
  Refusal,
  Session,
  Snapshot,
  StatementResult,
} from "./types.js";

const NONE: readonly never[] = [];
const NO_LOCKS: ReadonlyMap<string, number> = new Map();

export const keyOfSequences = memoised((sequences: State["sequences"]): string => [...sequences].sort().join());

function transactionOf<Note extends Keyed>(state: State<Note>, session: Session): Transaction<Note> | undefined {
  for (const transaction of state.transactions) if (transaction.session === session) return transaction;
  return undefined;
}

/** Keeps a transaction's snapshot as it was, across another's commit. */
function withMissedWrites<Note extends Keyed>(
  other: Transaction<Note>,
  ended: Transaction,
  before: Committed,
): Transaction<Note> {
  if (!other.missed || ended.writes.length === 0) return other;
  const missed = new Map(other.missed.map((row): [string, Missed] => [row.place, row]));
  for (const { table, place } of ended.writes) {
    const earlier = missed.get(place) ?? { table, place, row: before.find(table, place), modes: 0 };
    missed.set(place, { ...earlier, modes: earlier.modes | (ended.locks.get(place) ?? 0) });
  }
  return changed(other, { missed: [...missed.values()] });
}

function netChanges({ writes }: Transaction, committed: Committed): VersionChange[] {
  const changes: VersionChange[] = [];
  for (const { table, place, row: after } of writes) {
    const before = committed.find(table, place);
    const row = after ?? before;
    if (row) changes.push({ row, before, after });
  }
  return changes;
}

/** The notes that no transaction owns go with the last one. */
function withTransactions<Note extends Keyed>(
  state: State<Note>,
  transactions: State<Note>["transactions"],
  committed = state.committed,
): State<Note> {
  const { sequences, notes, held } = state;
  return { committed, transactions, sequences, notes: transactions.length > 0 ? notes : NONE, held };
}

function without<Note extends Keyed>(state: State<Note>, session: Session): State<Note> {
  const transactions = state.transactions.filter((transaction) => transaction.session !== session);
  return withTransactions(state, transactions);
}

/** What all engines share: transactions, snapshots, waiting and keys. */
export class Model<Note extends Keyed> implements Database<State<Note>> {
  readonly #compiled = memoised((statement: Statement) => compileStatement(statement, this.schema, this.engine));

  constructor(
    protected readonly schema: Schema,
    private readonly engine: Engine<Note>,
  ) {}

  load(tables: Given["tables"]): State<Note> | Refusal {
    try {
      return load(this.schema, tables);
    } catch (thrown) {
      return refusalIn(thrown);
    }
  }

  prepare(statement: Statement | Control, beside?: string): CompiledStatement {
    if ("with" in statement) return this.#compiled(statement);
    return compileControl(statement, beside === undefined ? "" : (this.schema.table(beside).entity.store ?? ""));
  }

  /** BEGIN inside a transaction changes nothing. Outside one it ends MySQL's LOCK TABLES. */
  begin(state: State<Note>, session: Session, stated: Isolation | undefined, single: boolean): State<Note> {
    if (transactionOf(state, session)) return state;
    const { engine } = this.schema;
    const isolation = single && !ENGINES[engine].hasLevels ? "read committed" : levelOn(engine, stated);
    const opened = {
      session,
      isolation,
      single,
      writes: NONE,
      missed: undefined,
      locks: NO_LOCKS,
      notes: NONE,
      savepoints: NONE,
      pause: undefined,
      key: undefined,
    };
    const held = single ? state.held : withoutLocksOf(state.held, session, true);
    return withTransactions(held === state.held ? state : { ...state, held }, [...state.transactions, opened]);
  }

  execute(
    state: State<Note>,
    session: Session,
    statement: Prepared,
    environment: Environment,
    done?: readonly string[],
  ): Execution<State<Note>> {
    const transaction = transactionOf(state, session);
    if (!transaction) throw new Error(`Session ${session} has no transaction to run a statement in.`);
    const run = new Run(this.engine, state, transaction);
    try {
      const answer = (statement as CompiledStatement).execute(run, this.engine, environment, done);
      return { status: "done", state: run.leave(), answer };
    } catch (thrown) {
      return thrown instanceof Wait ? this.#waiting(run, thrown) : this.#refused(run, refusalIn(thrown));
    }
  }

  #waiting(run: Run<Note>, { request }: Wait): Execution<State<Note>> {
    try {
      this.engine.onWait?.(run, request);
    } catch (thrown) {
      return this.#refused(run, refusalIn(thrown));
    }
    return { status: "waiting", state: run.leave(request), table: request.table };
  }

  #refused(run: Run<Note>, refusal: Refusal): Execution<State<Note>> {
    const mark = run.own.single ? undefined : this.engine.markAfterRefusal(run, refusal);
    if (!mark) return { status: "refused", refusal, state: this.rollback(run.leave(), run.own.session) };
    this.engine.undo(run, mark);
    return { status: "refused", refusal, state: run.leave(), survives: true };
  }

  commit(state: State<Note>, session: Session): Commit<State<Note>> {
    const ended = transactionOf(state, session);
    if (!ended) return { state, changes: NONE };
    const changes = netChanges(ended, state.committed);
    try {
      this.engine.beforeCommit?.(state, ended, changes);
    } catch (thrown) {
      return { refusal: refusalIn(thrown), state: this.rollback(state, session), changes: NONE };
    }
    const rest = without(state, session);
    const transactions = rest.transactions.map((other) => withMissedWrites(other, ended, state.committed));
    const after = withTransactions(rest, transactions, state.committed.with(ended.writes));
    return {
      state: transactions.length > 0 ? this.engine.afterCommit(after, ended, changes) : after,
      changes: changes.map(rowChange),
    };
  }

  rollback(state: State<Note>, session: Session): State<Note> {
    const ended = transactionOf(state, session);
    if (!ended) return state;
    const rest = without(state, session);
    return this.engine.afterRollback?.(rest, ended) ?? rest;
  }

  disconnect(state: State<Note>, session: Session): State<Note> {
    const held = withoutLocksOf(state.held, session, false);
    return held === state.held ? state : { ...state, held };
  }

  query(snapshot: Snapshot, query: Select, environment: Environment): StatementResult {
    return this.prepare(query).query?.(snapshot as Committed, environment) ?? NO_ANSWER;
  }

  waitsFor(state: State<Note>, session: Session): readonly Session[] {
    const own = transactionOf(state, session);
    if (!own?.pause?.wants) return NONE;
    if (own.pause.wants.conflicts) return namedBlockers(own.pause.wants, own, state);
    return this.engine.blockers(own.pause.wants, own, state.transactions).map((other) => other.session);
  }

  woken(state: State<Note>): readonly Session[] {
    if (!state.transactions.some(({ pause }) => pause)) return NONE;
    const free = state.transactions.filter(({ pause, session }) => pause && !this.waitsFor(state, session).length);
    return free.map(({ session }) => session).sort((a, b) => a - b);
  }

  sessionKey(state: State<Note>, session: Session): string {
    const transaction = transactionOf(state, session);
    if (!transaction) return "";
    transaction.key ??= this.schema.names.of(describeTransaction(transaction));
    return transaction.key;
  }

  sharedKey({ committed, transactions, sequences, notes }: State<Note>): string {
    const data = transactions.length > 0 ? committed.exactKey : committed.key;
    if (sequences.size === 0 && notes.length === 0) return data;
    return `${data}|${this.schema.names.of(keyOfSequences(sequences))}|${keyOfSet(notes)}`;
  }

  linkKey({ transactions, held }: State<Note>): string {
    if (held.length === 0 && (!this.engine.queues || transactions.length < 3)) return "";
    const holders = held
      .map(({ session, resource, modes }) => `${session} ${resource} ${modes};`)
      .sort()
      .join("");
    if (!this.engine.queues || transactions.length < 3) return holders;
    const resources = transactions.map(({ pause }) => pause?.wants?.resource);
    const queued = transactions.filter((_, at) => {
      const resource = resources[at];
      return resource !== undefined && resources.indexOf(resource) !== resources.lastIndexOf(resource);
    });
    return holders + queued.map(({ session }) => session).join();
  }
}
