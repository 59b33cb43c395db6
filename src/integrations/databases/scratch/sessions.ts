import { setTimeout as sleep } from "node:timers/promises";
import { unique } from "../../../model/collections.js";
import type { Control, Isolation, Row, Statement, Value } from "../../../model/sql.js";
import { type Environment, ownerOfSession, type Session } from "../../../simulate/database/types.js";
import type { QueryResult } from "../connect.js";
import { ServerError } from "../failure.js";
import type { Live, Reply } from "../live.js";
import { definitionOf } from "./definition.js";
import type { Layout } from "./layout.js";
import { type RenderedSql, renderControl, renderStatement } from "./render.js";
import { type Client, isLost, type Scratch } from "./scratch.js";

interface Line {
  readonly client: Client;
  /** BEGIN is sent with the first statement: until then a server holds nothing for a transaction. */
  beginning?: { readonly isolation: Isolation; readonly single: boolean };
  /** Its transaction, until that ends. */
  open?: { readonly single: boolean; savepoints: number };
  running?: Promise<void>;
  reply?: Reply;
}

type Work = (line: Line) => Promise<QueryResult & { readonly insertId?: Value }>;

const POLL_MILLISECONDS = 3;
/** Where the server does not show who waits, a statement that is silent for this long is taken to wait. */
const PATIENCE_MILLISECONDS = 750;

function rowsOf({ rows }: QueryResult): Row[] {
  const plain = (value: unknown): Value =>
    value === null || typeof value === "number" || typeof value === "boolean" ? value : String(value);
  return rows.map((row) => Object.fromEntries(Object.entries(row).map(([name, value]) => [name, plain(value)])));
}

/** Whether every waiter waits, at some remove, for a connection that is not waiting. If not, a deadlock is about to end. */
function isAtRest(waiters: readonly number[], waits: QueryResult["rows"]): boolean {
  const holdersOf = (id: number): number[] => waits.filter((w) => Number(w.waiter) === id).map((w) => Number(w.holder));
  const rests = (id: number, path: readonly number[]): boolean =>
    !waiters.includes(id) ||
    (!path.includes(id) && holdersOf(id).length > 0 && holdersOf(id).every((holder) => rests(holder, [...path, id])));
  return waiters.every((id) => rests(id, []));
}

/** The connections to a SQL server. */
export class Sessions implements Live<RenderedSql> {
  readonly #lines = new Map<Session, Line>();
  readonly #connections = new Map<number, Line>();
  #failure: unknown;

  private constructor(
    private readonly scratch: Scratch,
    readonly layout: Layout,
    private readonly observer: Client,
  ) {}

  /** For tables that are there already. */
  static async open(scratch: Scratch, layout: Layout): Promise<Sessions> {
    return new Sessions(scratch, layout, await scratch.open());
  }

  /** Makes the layout's tables in the scratch schema, with these rows. */
  static async start(scratch: Scratch, layout: Layout, rows: (table: string) => readonly Row[]): Promise<Sessions> {
    const commands = definitionOf(layout, rows);
    const sessions = await Sessions.open(scratch, layout);
    for (const { sql, parameters } of commands) await sessions.observer.query(sql, parameters);
    return sessions;
  }

  render(statement: Statement | Control, environment: Environment): RenderedSql {
    return "with" in statement
      ? renderStatement(this.layout, statement, environment)
      : renderControl(this.layout, statement);
  }

  /** A request's two sessions share its connection, and so its locks, unless both are in use at once. */
  async begin(session: Session, isolation: Isolation, single: boolean): Promise<void> {
    const main = this.#connections.get(ownerOfSession(session));
    const own = this.#lines.get(session);
    const line = (main?.open ? undefined : main) ??
      (own === main ? undefined : own) ?? { client: await this.scratch.open() };
    if (!main) this.#connections.set(ownerOfSession(session), line);
    this.#lines.set(session, line);
    line.beginning = { isolation, single };
    line.open = { single, savepoints: 0 };
  }

  send(session: Session, command?: RenderedSql): Promise<void> {
    const { vendor, schema } = this.layout;
    return this.#step(session, async (line) => {
      const { isolation, single = false } = line.beginning ?? {};
      line.beginning = undefined;
      // Outside BEGIN, MySQL's serializable level is its repeatable read.
      const level =
        schema.dialect === "mysql" && single && isolation === "serializable" ? "repeatable read" : isolation;
      for (const sql of [...(level ? vendor.begin(level, single) : []), command?.setup ?? []].flat())
        await line.client.query(sql);
      if (!command) return { rows: [], count: 0 };
      const result = await line.client.query(command.sql, command.parameters);
      if (line.open) line.open.savepoints += command.savepoints ?? 0;
      if (!command.givesId) return result;
      return { ...result, insertId: Number((await line.client.query(vendor.insertId)).rows[0]?.id) };
    });
  }

  end(session: Session, how: "COMMIT" | "ROLLBACK"): Promise<void> {
    return this.#step(session, (line) => {
      [line.beginning, line.open] = [undefined, undefined];
      return line.client.query(how);
    });
  }

  async disconnect(session: Session): Promise<void> {
    const main = this.#connections.get(ownerOfSession(session));
    for (const sql of main ? this.layout.vendor.release : []) await main?.client.query(sql);
    await this.#settle();
  }

  take(session: Session): Reply | undefined {
    const line = this.#lines.get(session);
    const reply = line?.reply;
    if (line) line.reply = undefined;
    return reply;
  }

  async rows(table: string): Promise<Row[]> {
    return rowsOf(await this.observer.query(`SELECT * FROM ${this.layout.qualified(table)}`));
  }

  async rowsIfFree(table: string): Promise<Row[] | undefined> {
    const { schema, vendor } = this.layout;
    if (!schema.features.lockedTables.has(table)) return this.rows(table);
    try {
      let result: QueryResult | undefined;
      for (const sql of vendor.peek(this.layout.qualified(table))) result = await this.observer.query(sql);
      return result && rowsOf(result);
    } catch (error) {
      if (error instanceof ServerError && (error.code === "55P03" || error.code === "ER_QUERY_TIMEOUT"))
        return undefined;
      throw error;
    }
  }

  async #step(session: Session, work: Work): Promise<void> {
    const line = this.#lines.get(session);
    if (!line || line.running) throw new Error(`Session ${session} cannot take a step.`);
    line.running = this.#answer(line, work)
      .then(
        (reply) => {
          line.reply = reply;
        },
        (error: unknown) => {
          this.#failure ??= error;
        },
      )
      .finally(() => {
        line.running = undefined;
      });
    await this.#settle();
  }

  async #answer(line: Line, work: Work): Promise<Reply> {
    try {
      const result = await work(line);
      return { status: "done", rows: rowsOf(result), count: result.count, insertId: result.insertId };
    } catch (error) {
      const reason = error instanceof ServerError ? this.layout.vendor.reasons.get(error.code ?? "") : undefined;
      if (!reason) throw error;
      const { single = true, savepoints = 0 } = line.open ?? {};
      const survives = !single && reason !== "deadlock" && (this.layout.schema.dialect === "mysql" || savepoints > 0);
      if (!survives) {
        line.open = undefined;
        await line.client.query("ROLLBACK");
      }
      return { status: "refused", reason, detail: (error as ServerError).message, survives };
    }
  }

  /** It ends, since every statement has a time limit. */
  async #settle(): Promise<void> {
    // A server shows its waits one by one, not all at one moment, so rest must be seen twice.
    for (let restful = 0; restful < 2; ) {
      const running = unique(this.#lines.values()).filter((line) => line.running);
      if (running.length === 0) break;
      const anyAnswer = Promise.race(running.map((line) => line.running));
      await Promise.race([anyAnswer, sleep(POLL_MILLISECONDS)]);
      const rests = running.every((line) => line.running) && (await this.#rests(running, anyAnswer));
      restful = rests && running.every((line) => line.running) ? restful + 1 : 0;
    }
    if (this.#failure) throw this.#failure;
  }

  async #rests(running: readonly Line[], anyAnswer: Promise<unknown>): Promise<boolean> {
    const ids = running.map(({ client }) => client.id);
    try {
      return isAtRest(ids, (await this.observer.query(this.layout.vendor.waits(ids))).rows);
    } catch (error) {
      if (!(error instanceof ServerError) || isLost(error)) throw error;
      await Promise.race([anyAnswer, sleep(PATIENCE_MILLISECONDS)]);
      return true;
    }
  }
}
