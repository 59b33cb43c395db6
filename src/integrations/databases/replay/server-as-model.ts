import type { Given } from "../../../model/design.js";
import { levelOn } from "../../../model/engines/index.js";
import type { Control, Isolation, Row, Select, Statement } from "../../../model/sql.js";
import { isRefusal } from "../../../simulate/database/index.js";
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
} from "../../../simulate/database/types.js";
import type { Live, Reply } from "../live.js";
import { type Layout, NotReplayable } from "../scratch/layout.js";

interface LiveState extends DatabaseState {
  readonly open: readonly Session[];
  /** The sessions whose statement has not been answered, with the answer once the server has given one. */
  readonly waiting: ReadonlyMap<Session, Reply | undefined>;
}

interface LiveStatement extends Prepared {
  readonly statement: Statement | Control;
}

/** Thrown where the server has yet to be asked. */
class Question {
  constructor(readonly ask: () => Promise<LiveState>) {}
}

function isVictim(reply: Reply | undefined): boolean {
  return reply?.status === "refused" && reply.reason === "deadlock" && !reply.atOnce;
}

function refusalOf(reply: Reply | undefined): Refusal | undefined {
  return reply?.status === "refused" && !isVictim(reply) ? reply : undefined;
}

/** The state in which the session has had its answer. */
function answered(state: LiveState, session: Session, ends: boolean): LiveState {
  const waiting = new Map([...state.waiting].filter(([other]) => other !== session));
  return { ...state, waiting, open: ends ? state.open.filter((other) => other !== session) : state.open };
}

/**
 * A real server behind the model's interface, so that one interpreter runs the steps for both. That interpreter is
 * synchronous and pure: `drive` starts it again after each new answer, and it is given the earlier ones from a log.
 */
export class ServerAsModel implements Database<LiveState> {
  readonly #log: LiveState[] = [];
  #position = 0;
  private readonly layout: Layout;

  constructor(
    private readonly model: Database,
    private readonly server: Live,
  ) {
    this.layout = server.layout;
  }

  /** `run` must make the same calls each time, and never go back to an earlier state. */
  async drive<Result>(run: () => Result): Promise<Result> {
    for (;;) {
      this.#position = 0;
      try {
        return run();
      } catch (thrown) {
        if (!(thrown instanceof Question)) throw thrown;
        this.#log.push(await thrown.ask());
      }
    }
  }

  /** The server already holds these rows. */
  load(tables: Given["tables"]): LiveState | Refusal {
    const loaded = this.model.load(tables);
    return isRefusal(loaded) ? loaded : { committed: loaded.committed, open: [], waiting: new Map() };
  }

  prepare(statement: Statement | Control): LiveStatement {
    const { columns, manner } = this.model.prepare(statement);
    return { columns, manner: manner?.rowByRow ? { ...manner, rowByRow: "always" } : manner, statement };
  }

  begin(state: LiveState, session: Session, stated: Isolation | undefined, single: boolean): LiveState {
    const isolation = levelOn(this.layout.schema.engine, stated);
    if (state.open.includes(session)) return state;
    const begun = this.#ask(async () => {
      await this.server.begin(session, isolation, single);
      return { ...state, open: [...state.open, session] };
    });
    // MySQL's BEGIN ends LOCK TABLES, so there it cannot wait for the first statement.
    const { dialect, features } = this.layout.schema;
    if (single || dialect !== "mysql" || features.lockedTables.size === 0) return begun;
    return answered(
      this.#step(begun, session, () => this.server.send(session)),
      session,
      false,
    );
  }

  execute(
    before: LiveState,
    session: Session,
    prepared: Prepared,
    environment: Environment,
    done?: readonly string[],
  ): Execution<LiveState> {
    const { statement } = prepared as LiveStatement;
    const command = this.server.render(statement, environment, done);
    const state = before.waiting.has(session)
      ? before
      : this.#step(before, session, () => this.server.send(session, command));
    const reply = state.waiting.get(session);
    const refusal = refusalOf(reply);
    const survives = reply?.status === "refused" && reply.survives;
    if (refusal) return { status: "refused", refusal, survives, state: answered(state, session, !survives) };
    if (reply?.status !== "done") return { status: "waiting", state };
    return { status: "done", state: answered(state, session, false), answer: { ...reply, reads: [], changes: [] } };
  }

  commit(before: LiveState, session: Session): Commit<LiveState> {
    const state = this.#step(before, session, () => this.server.end(session, "COMMIT"));
    const reply = state.waiting.get(session);
    if (!reply) throw new NotReplayable("a COMMIT had to wait, which a timeline cannot show");
    const after = this.#ask(async () => ({
      ...answered(state, session, true),
      committed: await this.#readTables(state),
    }));
    return { state: after, changes: [], refusal: refusalOf(reply) };
  }

  rollback(state: LiveState, session: Session): LiveState {
    if (!state.open.includes(session)) return state;
    if (isVictim(state.waiting.get(session))) return answered(state, session, true);
    if (state.waiting.has(session)) throw new NotReplayable("its requests wait for each other outside the database");
    const after = this.#step(state, session, () => this.server.end(session, "ROLLBACK"));
    return this.#refreshed(answered(after, session, true));
  }

  disconnect(state: LiveState, session: Session): LiveState {
    if (!this.layout.schema.features.connectionLocks) return state;
    const after = this.#step(state, session, async () => this.server.disconnect?.(session));
    return this.#refreshed(answered(after, session, false));
  }

  query(snapshot: Snapshot, query: Select, environment: Environment): StatementResult {
    return this.model.query(snapshot, query, environment);
  }

  /** The server has already chosen a deadlock's victim, which therefore is shown as a cycle of one. */
  waitsFor(state: LiveState, session: Session): readonly Session[] {
    return isVictim(state.waiting.get(session)) ? [session] : [];
  }

  woken({ waiting }: LiveState): readonly Session[] {
    return [...waiting].filter(([, reply]) => reply && !isVictim(reply)).map(([session]) => session);
  }

  /** One path is followed, so no two states are ever compared. */
  sessionKey(): string {
    return "";
  }

  sharedKey({ committed }: LiveState): string {
    return committed.key;
  }

  linkKey(): string {
    return "";
  }

  #refreshed(state: LiveState): LiveState {
    if (this.layout.schema.features.lockedTables.size === 0) return state;
    return this.#ask(async () => ({ ...state, committed: await this.#readTables(state) }));
  }

  #ask(ask: () => Promise<LiveState>): LiveState {
    const known = this.#log[this.#position++];
    if (!known) throw new Question(ask);
    return known;
  }

  #step(state: LiveState, session: Session, send: () => Promise<void>): LiveState {
    return this.#ask(async () => {
      await send();
      const sessions = [...state.waiting.keys(), session];
      return {
        ...state,
        waiting: new Map(sessions.map((each) => [each, state.waiting.get(each) ?? this.server.take(each)])),
      };
    });
  }

  /** One that is locked keeps its old rows, until its lock ends and it is read again. */
  async #readTables({ committed }: LiveState): Promise<Snapshot> {
    // Those of another engine take no part, and stay as they are.
    const tables = committed
      .tables()
      .map((name): [string, Row[]] => [name, committed.rows(name).map(({ values }) => values)]);
    for (const name of this.layout.tables.keys()) {
      tables.push([
        name,
        (await (this.server.rowsIfFree ? this.server.rowsIfFree(name) : this.server.rows(name))) ??
          committed.rows(name).map(({ values }) => values),
      ]);
    }
    const loaded = this.model.load(Object.fromEntries(tables));
    if (isRefusal(loaded)) throw new NotReplayable(`the server's rows do not fit the model: ${loaded.detail}`);
    return loaded.committed;
  }
}
