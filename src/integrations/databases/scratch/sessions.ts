import { setTimeout as sleep } from "node:timers/promises";
import type { Isolation, Row, Value } from "../../../model/sql.js";
import type { Session } from "../../../simulate/database/types.js";
import type { Result } from "../connect.js";
import { ServerError } from "../failure.js";
import { definitionOf } from "./definition.js";
import type { Layout } from "./layout.js";
import type { Command } from "./render.js";
import { type Client, isLost, type Scratch } from "./scratch.js";
import type { Reason } from "./vendor.js";

export type Reply =
  | { readonly status: "done"; readonly rows: readonly Row[]; readonly count: number }
  /** The transaction has been rolled back. */
  | { readonly status: "refused"; readonly reason: Reason; readonly detail: string };

interface Line {
  readonly client: Client;
  /** BEGIN is sent with the first statement: until then a server holds nothing for a transaction. */
  beginning?: { readonly isolation: Isolation; readonly single: boolean };
  running?: Promise<void>;
  reply?: Reply;
}

const POLL_MILLISECONDS = 3;
/** Where the server does not show who waits, a statement that is silent for this long is taken to wait. */
const PATIENCE_MILLISECONDS = 750;

function rowsOf({ rows }: Result): Row[] {
  const plain = (value: unknown): Value =>
    value === null || typeof value === "number" || typeof value === "boolean" ? value : String(value);
  return rows.map((row) => Object.fromEntries(Object.entries(row).map(([name, value]) => [name, plain(value)])));
}

/** Whether every waiter waits, at some remove, for a connection that is not waiting. If not, a deadlock is about to end. */
function isAtRest(waiters: readonly number[], waits: Result["rows"]): boolean {
  const holdersOf = (id: number): number[] => waits.filter((w) => Number(w.waiter) === id).map((w) => Number(w.holder));
  const rests = (id: number, path: readonly number[]): boolean =>
    !waiters.includes(id) ||
    (!path.includes(id) && holdersOf(id).length > 0 && holdersOf(id).every((holder) => rests(holder, [...path, id])));
  return waiters.every((id) => rests(id, []));
}

/**
 * Drives several connections one step at a time. Each step resolves when the server is at rest: every statement has
 * either answered or is waiting for a lock. Answers are kept until they are taken.
 */
export class Sessions {
  readonly #lines = new Map<Session, Line>();
  #failure: unknown;

  private constructor(
    private readonly scratch: Scratch,
    private readonly layout: Layout,
    private readonly observer: Client,
  ) {}

  /** Makes the layout's tables in the scratch schema, with these rows. */
  static async start(scratch: Scratch, layout: Layout, rows: (table: string) => readonly Row[]): Promise<Sessions> {
    const commands = definitionOf(layout, rows);
    const observer = await scratch.open();
    for (const { sql, parameters } of commands) await observer.query(sql, parameters);
    return new Sessions(scratch, layout, observer);
  }

  async begin(session: Session, isolation: Isolation, single: boolean): Promise<void> {
    const line = this.#lines.get(session) ?? { client: await this.scratch.open() };
    this.#lines.set(session, line);
    line.beginning = { isolation, single };
  }

  send(session: Session, { sql, parameters, count }: Command): Promise<void> {
    const mysql = this.layout.schema.dialect === "mysql";
    return this.#step(session, async (line) => {
      const { isolation, single } = line.beginning ?? {};
      line.beginning = undefined;
      // Outside BEGIN, MySQL's serializable level is its repeatable read.
      const level = mysql && single && isolation === "serializable" ? "repeatable read" : isolation;
      for (const begin of level ? this.layout.vendor.begin(level) : []) await line.client.query(begin);
      const result = await line.client.query(sql, parameters);
      return { ...result, count: count ?? result.count };
    });
  }

  end(session: Session, how: "COMMIT" | "ROLLBACK"): Promise<void> {
    return this.#step(session, (line) => {
      line.beginning = undefined;
      return line.client.query(how);
    });
  }

  /** The answer to the session's last step; undefined while that waits. */
  take(session: Session): Reply | undefined {
    const line = this.#lines.get(session);
    const reply = line?.reply;
    if (line) line.reply = undefined;
    return reply;
  }

  /** A table's committed rows. */
  async rows(table: string): Promise<Row[]> {
    return rowsOf(await this.observer.query(`SELECT * FROM ${this.layout.qualified(table)}`));
  }

  async #step(session: Session, work: (line: Line) => Promise<Result>): Promise<void> {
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

  async #answer(line: Line, work: (line: Line) => Promise<Result>): Promise<Reply> {
    try {
      const result = await work(line);
      return { status: "done", rows: rowsOf(result), count: result.count };
    } catch (error) {
      const reason = error instanceof ServerError ? this.layout.vendor.reasons.get(error.code ?? "") : undefined;
      if (!reason) throw error;
      await line.client.query("ROLLBACK");
      return { status: "refused", reason, detail: (error as ServerError).message };
    }
  }

  /** It ends, since every statement has a time limit. */
  async #settle(): Promise<void> {
    // A server shows its waits one by one, not all at one moment, so rest must be seen twice.
    for (let restful = 0; restful < 2; ) {
      const running = [...this.#lines.values()].filter((line) => line.running);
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
