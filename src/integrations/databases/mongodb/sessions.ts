import { setTimeout as sleep } from "node:timers/promises";
import type { ClientSession, Db, MongoClient } from "mongodb";
import type { Control, Isolation, Row, Statement } from "../../../model/sql.js";
import { serialsUsed } from "../../../simulate/database/load.js";
import type { Table } from "../../../simulate/database/table.js";
import type { Environment, Refusal, Session } from "../../../simulate/database/types.js";
import { serialValue } from "../../../simulate/generated.js";
import { rowsOf } from "../../../sql/known-values.js";
import { upsertOf } from "../../../sql/mongodb/writes.js";
import { keylessTarget } from "../../../sql/stores.js";
import { timedOut } from "../failure.js";
import type { Live, Reply } from "../live.js";
import { type Layout, NotReplayable } from "../scratch/layout.js";
import { withValues } from "../sent-values.js";
import { collectionOf, perform, rowOf, VALUES } from "./commands.js";

interface Command {
  readonly statement: Statement;
  readonly done: readonly string[] | undefined;
}

interface Line {
  readonly session: ClientSession;
  readonly single: boolean;
  /** Tells its operations from all others on the server. */
  readonly comment: string;
  running?: Promise<void>;
  reply?: Reply;
}

const REASONS = new Map<unknown, Refusal["reason"]>([
  [11000, "unique"],
  [112, "serialization"],
  [121, "check"],
]);
const POLL_MILLISECONDS = 10;
const TIME_LIMIT_MILLISECONDS = 30_000;
/** The first conflict after a step may have been met before it. */
const CONFLICTS_TO_WAIT = 2;

/** A write outside a transaction waits by trying again and again, and the server counts its conflicts. */
export class MongoSessions implements Live<Command> {
  readonly #lines = new Map<Session, Line>();
  readonly #serials = new Map<Table, number>();
  #failure: unknown;

  constructor(
    readonly layout: Layout,
    private readonly client: MongoClient,
    private readonly db: Db,
    private readonly startRows: (table: string) => readonly Row[],
  ) {}

  render(statement: Statement | Control, environment: Environment, done?: readonly string[]): Command {
    if (!("with" in statement)) throw new NotReplayable(`MongoDB has no ${statement.kind.toUpperCase()}`);
    return { statement: withValues(statement, this.layout, environment), done };
  }

  async begin(id: Session, _: Isolation, single: boolean): Promise<void> {
    const session = this.#lines.get(id)?.session ?? this.client.startSession({ causalConsistency: false });
    if (!single) session.startTransaction();
    this.#lines.set(id, { session, single, comment: `${this.db.databaseName} ${id}` });
  }

  send(id: Session, command?: Command): Promise<void> {
    return this.#step(id, async ({ session, single, comment }) => {
      if (!command) return { status: "done", rows: [], count: 0 };
      if (single && (await this.#wouldInsertUnguarded(command.statement))) session.startTransaction();
      const context = {
        db: this.db,
        layout: this.layout,
        options: { session, comment },
        serial: (table: Table) => this.#serial(table),
      };
      return { status: "done", ...(await perform(context, command.statement, command.done)) };
    });
  }

  end(id: Session, how: "COMMIT" | "ROLLBACK"): Promise<void> {
    return this.#step(id, async ({ session }) => {
      if (session.inTransaction()) await (how === "COMMIT" ? session.commitTransaction() : session.abortTransaction());
      return { status: "done", rows: [], count: 0 };
    });
  }

  take(id: Session): Reply | undefined {
    const line = this.#lines.get(id);
    const reply = line?.reply;
    if (line) line.reply = undefined;
    return reply;
  }

  async rows(name: string): Promise<Row[]> {
    const table = this.layout.schema.table(name);
    return (await collectionOf(this.db, table).find().toArray()).map((document) => rowOf(table, document));
  }

  /** An open transaction would keep the database from being dropped. */
  async close(): Promise<void> {
    const lines = [...this.#lines.values()];
    await Promise.allSettled(
      lines.filter(({ session }) => session.inTransaction()).map(({ session }) => session.abortTransaction()),
    );
    await Promise.allSettled(
      lines.map(({ running, session }) => Promise.resolve(running).then(() => session.endSession())),
    );
  }

  #serial(table: Table): number {
    const count = (this.#serials.get(table) ?? serialsUsed(table, this.startRows(table.name))) + 1;
    this.#serials.set(table, count);
    return serialValue(table.position, count);
  }

  /** No client can pause an upsert between its search and its insert. A transaction keeps that moment open. */
  async #wouldInsertUnguarded(statement: Statement): Promise<boolean> {
    if (statement.kind !== "insert") return false;
    const table = this.layout.schema.table(statement.table);
    const [row] = rowsOf(statement);
    if (!row || keylessTarget(statement, table.entity).length === 0) return false;
    return !(await collectionOf(this.db, table).findOne(upsertOf(statement, row, table.entity, VALUES).filter));
  }

  async #step(id: Session, work: (line: Line) => Promise<Reply>): Promise<void> {
    const line = this.#lines.get(id);
    if (!line || line.running) throw new Error(`Session ${id} cannot take a step.`);
    const refused = async (error: { code?: unknown; message: string }): Promise<Reply> => {
      const reason = REASONS.get(error.code);
      if (!reason) throw error;
      if (line.session.inTransaction()) await line.session.abortTransaction();
      return { status: "refused", reason, detail: error.message };
    };
    line.running = work(line)
      .catch(refused)
      .then((reply) => {
        line.reply = reply;
      })
      .catch((error: unknown) => {
        this.#failure ??= error;
      })
      .finally(() => {
        line.running = undefined;
      });
    await this.#settle();
  }

  async #conflicts(): Promise<Map<string, number>> {
    const comments = Array.from(this.#lines.values(), ({ comment }) => comment);
    const stages = [{ $currentOp: {} }, { $match: { "command.comment": { $in: comments } } }];
    const operations = await this.client.db("admin").aggregate(stages).toArray();
    return new Map(operations.map(({ command, writeConflicts = 0 }) => [command.comment, Number(writeConflicts)]));
  }

  async #settle(): Promise<void> {
    const running = (): Line[] => [...this.#lines.values()].filter((line) => line.running);
    const deadline = performance.now() + TIME_LIMIT_MILLISECONDS;
    let since: { readonly count: number; readonly conflicts: Map<string, number> } | undefined;
    while (running().length > 0) {
      if (performance.now() > deadline) throw timedOut(TIME_LIMIT_MILLISECONDS);
      await Promise.race([...running().map((line) => line.running), sleep(POLL_MILLISECONDS)]);
      const lines = running();
      if (lines.length === 0 || lines.some(({ session }) => session.inTransaction())) continue;
      const conflicts = await this.#conflicts();
      if (since?.count !== lines.length) since = { count: lines.length, conflicts };
      const before = since.conflicts;
      const waits = ({ comment }: Line): boolean =>
        (conflicts.get(comment) ?? 0) >= (before.get(comment) ?? 0) + CONFLICTS_TO_WAIT;
      if (lines.every(waits) && running().length === lines.length) break;
    }
    if (this.#failure) throw this.#failure;
  }
}
