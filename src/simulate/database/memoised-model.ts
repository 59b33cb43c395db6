import { remembered } from "../../model/collections.js";
import type { Isolation, Select } from "../../model/sql.js";
import { ByAnswers } from "./memo-by-answers.js";
import { keyOfSequences, Model } from "./model.js";
import type { Committed } from "./snapshot.js";
import type { Keyed, State } from "./state.js";
import type { CompiledStatement } from "./statements/statement.js";
import type { Commit, Environment, Execution, Prepared, Session, Snapshot, StatementResult } from "./types.js";

/** Past this many results, all is forgotten. Most come up again within a few races, and keeping more slows the collector. */
const MOST_RESULTS = 20_000;

/** A state with the transactions of another, and its own data. */
function carried<Note extends Keyed>(
  { transactions, notes, held }: State<Note>,
  committed: Committed,
  sequences: State["sequences"],
): State<Note> {
  return { committed, transactions, sequences, notes, held };
}

/**
 * Runs meet the same open transactions again and again, over data that differs in a few tables. Every method of a model
 * is pure, so each is worked out once for equal transactions and equal rows among those that it looks at.
 */
export class MemoisedModel<Note extends Keyed> extends Model<Note> {
  readonly #byList = new Map<State<Note>["transactions"], ByAnswers<object>>();
  readonly #byContent = new Map<string, ByAnswers<object>>();
  #results = 0;

  #contentOf(state: State<Note>): string {
    let content = "";
    for (const { session, writes } of state.transactions) {
      content += `|${session} ${this.sessionKey(state, session)}`;
      if (writes.length > 1) for (const { place } of writes) content += ` ${place}`;
    }
    return content;
  }

  #rootOf(content: string): ByAnswers<object> {
    return this.#byContent.get(content) ?? remembered(this.#byContent, content, () => new ByAnswers());
  }

  /** What is known of one thing that a session does among these transactions. */
  #memo<Result extends object>(state: State<Note>, session: Session, action: unknown): ByAnswers<Result> {
    const { transactions, notes, held } = state;
    let root = transactions.length === 0 ? this.#rootOf("") : this.#byList.get(transactions);
    if (!root) {
      root = this.#counted(this.#rootOf(this.#contentOf(state)));
      this.#byList.set(transactions, root);
    }
    const memo = root.after(session).after(action);
    return (
      notes.length + held.length > 0 ? memo.after(true).after(notes).after(held) : memo.after(false)
    ) as ByAnswers<Result>;
  }

  #counted<Result>(result: Result): Result {
    if (++this.#results % MOST_RESULTS === 0) for (const kept of [this.#byList, this.#byContent]) kept.clear();
    return result;
  }

  override begin(state: State<Note>, session: Session, isolation: Isolation | undefined, single: boolean): State<Note> {
    const memo = this.#memo<State<Note>>(state, single ? session : ~session, isolation);
    memo.result ??= this.#counted(super.begin(state, session, isolation, single));
    return carried(memo.result, state.committed, state.sequences);
  }

  override execute(
    state: State<Note>,
    session: Session,
    statement: Prepared,
    environment: Environment,
    done?: readonly string[],
  ): Execution<State<Note>> {
    if (done) return super.execute(state, session, statement, environment, done);
    const { committed, sequences } = state;
    const { mayNumber } = statement as CompiledStatement;
    let memo = this.#memo<Execution<State<Note>>>(state, session, statement);
    if (mayNumber) memo = memo.after(keyOfSequences(sequences));
    // A trigger's statement that waits keeps all the data that it saw.
    if (this.schema.hasTriggers) memo = memo.after(committed.exactKey);
    const known = memo.get(environment, committed, (asked) => {
      const seen = this.schema.hasTriggers ? state : carried(state, asked, sequences);
      const execution = this.#counted(super.execute(seen, session, statement, asked));
      return withState(execution, carried(execution.state, committed, execution.state.sequences));
    });
    return withState(known, carried(known.state, committed, mayNumber ? known.state.sequences : sequences));
  }

  override commit(state: State<Note>, session: Session): Commit<State<Note>> {
    // With no other transaction to bring up to date, there is too little work to be worth keeping.
    if (state.transactions.length === 1) return super.commit(state, session);
    const memo = this.#memo<Commit<State<Note>>>(state, session, "commit").after(state.committed.exactKey);
    memo.result ??= this.#counted(super.commit(state, session));
    const { state: after, changes, refusal } = memo.result;
    // A run that changes nothing leaves the very data that it started from.
    const committed = changes.length > 0 ? after.committed : state.committed;
    return { state: carried(after, committed, state.sequences), changes, refusal };
  }

  override query(snapshot: Snapshot, query: Select, environment: Environment): StatementResult {
    const memo = this.#rootOf("query").after(query) as ByAnswers<StatementResult>;
    return memo.get(environment, snapshot as Committed, (asked) => this.#counted(super.query(asked, query, asked)));
  }
}

function withState<Kept>(execution: Execution<Kept>, state: Kept): Execution<Kept> {
  return execution.status === "done" ? { status: "done", state, answer: execution.answer } : { ...execution, state };
}
