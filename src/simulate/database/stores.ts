import type { Given } from "../../model/design.js";
import type { Control, Dialect, Isolation, Select, Statement } from "../../model/sql.js";
import { leadingTable } from "../../sql/stores.js";
import { isRefusal } from "./refusal.js";
import type {
  Commit,
  Database,
  DatabaseState,
  Environment,
  Execution,
  Prepared,
  Refusal,
  Session,
  Snapshot,
  StatementResult,
} from "./types.js";

/** Each engine has its own transactions. The data is one snapshot, so that an invariant can read all of it. */
interface Joint extends DatabaseState {
  readonly parts: readonly DatabaseState[];
}

interface Routed extends Prepared {
  readonly part: number;
  readonly own: Prepared;
}

function partOf({ committed, parts }: Joint, at: number): DatabaseState {
  const part = parts[at] as DatabaseState;
  return part.committed === committed ? part : { ...part, committed };
}

function withPart({ parts }: Joint, at: number, part: DatabaseState): Joint {
  return { committed: part.committed, parts: parts.with(at, part) };
}

/** Several engines as one database. A transaction is begun on all of them, and sends its statements to one. */
export class CombinedDatabase implements Database<Joint> {
  readonly #models: readonly Database[];

  constructor(
    private readonly byEngine: ReadonlyMap<Dialect, Database>,
    private readonly engineOf: (table: string | undefined) => Dialect,
  ) {
    this.#models = [...byEngine.values()];
  }

  load(tables: Given["tables"]): Joint | Refusal {
    const loaded = this.#modelAt(0).load(tables);
    return isRefusal(loaded) ? loaded : { committed: loaded.committed, parts: this.#models.map(() => loaded) };
  }

  prepare(statement: Statement | Control, beside?: string): Routed {
    const table = ("with" in statement ? leadingTable(statement) : undefined) ?? beside;
    const part = Math.max(0, [...this.byEngine.keys()].indexOf(this.engineOf(table)));
    const own = this.#modelAt(part).prepare(statement, beside);
    return { columns: own.columns, manner: own.manner, part, own };
  }

  begin(state: Joint, session: Session, isolation: Isolation | undefined, single: boolean): Joint {
    return this.#onEach(state, (model, part) => model.begin(part, session, isolation, single));
  }

  execute(
    state: Joint,
    session: Session,
    statement: Prepared,
    environment: Environment,
    done?: readonly string[],
  ): Execution<Joint> {
    const { part, own } = statement as Routed;
    const execution = this.#modelAt(part).execute(partOf(state, part), session, own, environment, done);
    const after = withPart(state, part, execution.state);
    const hasEnded = execution.status === "refused" && !execution.survives;
    return { ...execution, state: hasEnded ? this.rollback(after, session) : after };
  }

  commit(state: Joint, session: Session): Commit<Joint> {
    const commits: Commit<DatabaseState>[] = [];
    const after = this.#onEach(state, (model, part) => {
      const commit = model.commit(part, session);
      commits.push(commit);
      return commit.state;
    });
    const refusal = commits.find((commit) => commit.refusal)?.refusal;
    return { state: after, changes: commits.flatMap(({ changes }) => changes), refusal };
  }

  rollback(state: Joint, session: Session): Joint {
    return this.#onEach(state, (model, part) => model.rollback(part, session));
  }

  disconnect(state: Joint, session: Session): Joint {
    return this.#onEach(state, (model, part) => model.disconnect(part, session));
  }

  query(snapshot: Snapshot, query: Select, environment: Environment): StatementResult {
    return this.#modelAt(this.prepare(query).part).query(snapshot, query, environment);
  }

  waitsFor(state: Joint, session: Session): readonly Session[] {
    return this.#ofEach(state, (model, part) => model.waitsFor(part, session)).flat();
  }

  woken(state: Joint): readonly Session[] {
    return this.#ofEach(state, (model, part) => model.woken(part)).flat();
  }

  sessionKey(state: Joint, session: Session): string {
    return this.#ofEach(state, (model, part) => model.sessionKey(part, session)).join("/");
  }

  sharedKey(state: Joint): string {
    return this.#ofEach(state, (model, part) => model.sharedKey(part)).join("/");
  }

  linkKey(state: Joint): string {
    const keys = this.#ofEach(state, (model, part) => model.linkKey(part));
    return keys.some(Boolean) ? keys.join("/") : "";
  }

  #modelAt(at: number): Database {
    return this.#models[at] as Database;
  }

  #ofEach<Result>(state: Joint, ask: (model: Database, part: DatabaseState) => Result): Result[] {
    return this.#models.map((model, at) => ask(model, partOf(state, at)));
  }

  #onEach(state: Joint, change: (model: Database, part: DatabaseState) => DatabaseState): Joint {
    return this.#models.reduce((joint, model, at) => {
      const part = partOf(joint, at);
      const after = change(model, part);
      return after === part ? joint : withPart(joint, at, after);
    }, state);
  }
}
