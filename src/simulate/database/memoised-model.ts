import { remembered } from "../../model/collections.js";
import type { Given } from "../../model/design.js";
import type { Select } from "../../model/sql.js";
import { ByAnswers } from "./memo-by-answers.js";
import { Model } from "./model.js";
import { isRefusal } from "./refusal.js";
import type { Committed } from "./snapshot.js";
import type { Keyed, State } from "./state.js";
import type { Commit, Environment, Execution, Prepared, Refusal, Session, Snapshot, StatementResult } from "./types.js";

/** Past this many states, all is forgotten. Most come up again within one race, and keeping more slows the collector. */
const MOST_STATES = 5000;

/** One thing that was done in a state, with what came of it. A state has few, so they form a list. */
interface Sequel {
  readonly session: Session;
  readonly action: Prepared | string | undefined;
  readonly outcome: unknown;
  readonly earlier: Sequel | undefined;
}

/** What is known of a state, and of all that are equal to it. */
class Memory<Note extends Keyed> {
  sequels: Sequel | undefined;
  sharedKey: string | undefined;
  linkKey = "";

  constructor(readonly state: State<Note>) {}

  recall<Outcome>(session: Session, action: Sequel["action"]): Outcome | undefined {
    let sequel = this.sequels;
    while (sequel && (sequel.action !== action || sequel.session !== session)) sequel = sequel.earlier;
    return sequel?.outcome as Outcome | undefined;
  }

  keep<Outcome>(session: Session, action: Sequel["action"], outcome: Outcome): Outcome {
    this.sequels = { session, action, outcome, earlier: this.sequels };
    return outcome;
  }
}

/**
 * Interleavings meet the same state of the database again and again, since they differ mostly in where their actors
 * are. Every method of a model is pure, so each is worked out once for equal states.
 */
export class MemoisedModel<Note extends Keyed> extends Model<Note> {
  readonly #memories = new Map<State<Note>, Memory<Note>>();
  readonly #byContent = new Map<string, Memory<Note>>();
  readonly #answers = new Map<string, Map<Select, ByAnswers<StatementResult>>>();
  #last: State<Note> | undefined;
  #lastMemory: Memory<Note> | undefined;

  #memoryOf(state: State<Note>): Memory<Note> {
    if (state === this.#last && this.#lastMemory) return this.#lastMemory;
    let memory = this.#memories.get(state);
    if (!memory) {
      if (this.#memories.size >= MOST_STATES) for (const kept of [this.#memories, this.#byContent]) kept.clear();
      memory = state.transactions.length === 0 ? this.#shared(state, new Memory(state)) : new Memory(state);
      this.#memories.set(state, memory);
    }
    this.#last = state;
    this.#lastMemory = memory;
    return memory;
  }

  /** Unlike a search, this tells apart rows by their ids, sessions by their numbers, and orders of writing. */
  #shared(state: State<Note>, own: Memory<Note>): Memory<Note> {
    own.sharedKey = super.sharedKey(state);
    own.linkKey = super.linkKey(state);
    let content = `${own.sharedKey}|${state.committed.exactKey}|${own.linkKey}`;
    for (const { session, writes } of state.transactions) {
      content += `|${session} ${this.sessionKey(state, session)}`;
      if (writes.length > 1) for (const { place } of writes) content += ` ${place}`;
    }
    return remembered(this.#byContent, content, () => own);
  }

  /** Comparing open transactions is worth its cost only where a search asks for their keys anyway. */
  #keyed(state: State<Note>): Memory<Note> {
    const own = this.#memoryOf(state);
    if (own.sharedKey !== undefined) return own;
    this.#lastMemory = this.#shared(state, own);
    this.#memories.set(state, this.#lastMemory);
    return this.#lastMemory;
  }

  /** The first of its kind, so that a run which changes nothing leaves the very data that it started from. */
  override load(tables: Given["tables"]): State<Note> | Refusal {
    const state = super.load(tables);
    return isRefusal(state) ? state : this.#memoryOf(state).state;
  }

  override begin(...[state, session, isolation, single]: Parameters<Model<Note>["begin"]>): State<Note> {
    const memory = this.#memoryOf(state);
    const seat = single ? session : ~session;
    return (
      memory.recall(seat, isolation) ?? memory.keep(seat, isolation, super.begin(state, session, isolation, single))
    );
  }

  override execute(...given: Parameters<Model<Note>["execute"]>): Execution<State<Note>> {
    if (given.length > 4 && given.at(-1) !== undefined) return super.execute(...given);
    const [state, session, statement, environment] = given;
    const memory = this.#memoryOf(state);
    const executions: ByAnswers<Execution<State<Note>>> =
      memory.recall(session, statement) ?? memory.keep(session, statement, new ByAnswers());
    return executions.get(environment, (asked) => super.execute(state, session, statement, asked));
  }

  override commit(state: State<Note>, session: Session): Commit<State<Note>> {
    const memory = this.#memoryOf(state);
    return memory.recall(session, "commit") ?? memory.keep(session, "commit", super.commit(state, session));
  }

  override rollback(state: State<Note>, session: Session): State<Note> {
    if (state.transactions.length === 0) return state;
    const memory = this.#memoryOf(state);
    return memory.recall(session, "rollback") ?? memory.keep(session, "rollback", super.rollback(state, session));
  }

  override query(snapshot: Snapshot, query: Select, environment: Environment): StatementResult {
    if (this.#answers.size >= MOST_STATES) this.#answers.clear();
    const queries = remembered(this.#answers, (snapshot as Committed).exactKey, () => new Map());
    const answers: ByAnswers<StatementResult> = remembered(queries, query, () => new ByAnswers());
    return answers.get(environment, (asked) => super.query(snapshot, query, asked));
  }

  override sharedKey(state: State<Note>): string {
    return this.#keyed(state).sharedKey as string;
  }

  override linkKey(state: State<Note>): string {
    return this.#keyed(state).linkKey;
  }
}
