import type { Control, Isolation, Row, Statement } from "../../../model/sql.js";
import type { Environment, Refusal, Session } from "../../../simulate/database/types.js";
import { printControl } from "../../../sql/parse/control.js";
import { ServerError } from "../failure.js";
import type { Live, Reply } from "../live.js";
import type { Layout } from "../scratch/layout.js";
import { quote, renderStatement } from "./render.js";
import type { Shell, ShellOutput } from "./shell.js";

interface Command {
  readonly sql: string;
  readonly kind: Statement["kind"] | Control["kind"];
}

interface Line {
  readonly shell: Shell;
  /** BEGIN is sent with the first statement, since it holds nothing until then. */
  state: "single" | "beginning" | "open";
  reply?: Reply;
}

const LOCKED = /^database is locked/;
const REASONS: readonly (readonly [RegExp, Refusal["reason"]])[] = [
  [/^UNIQUE constraint/, "unique"],
  [/^FOREIGN KEY constraint/, "foreign key"],
  [/^NOT NULL constraint/, "not null"],
  [/^CHECK constraint/, "check"],
  [/^no such savepoint/, "data"],
  [LOCKED, "deadlock"],
];
/** A statement waits if it sits out both of these busy timeouts. Load can make it late once, but hardly twice. */
const PROBES_MILLISECONDS = [60, 250];

export function checked(output: ShellOutput): ShellOutput {
  if (output.error !== undefined) throw new ServerError(output.error, "SQLITE_ERROR");
  return output;
}

/** A statement that waits for the write lock has done nothing yet. So it is not left running, but sent again. */
export class SqliteSessions implements Live<Command> {
  readonly #lines = new Map<Session, Line>();
  readonly #waiting = new Map<Line, Command>();

  constructor(
    readonly layout: Layout,
    private readonly observer: Shell,
    private readonly connect: () => Promise<Shell>,
  ) {}

  render(statement: Statement | Control, environment: Environment): Command {
    const sql =
      "with" in statement
        ? renderStatement(this.layout, statement, environment)
        : printControl(statement, "sqlite", quote);
    return { sql, kind: statement.kind };
  }

  async begin(session: Session, _: Isolation, single: boolean): Promise<void> {
    const shell = this.#lines.get(session)?.shell ?? (await this.connect());
    this.#lines.set(session, { shell, state: single ? "single" : "beginning" });
  }

  async send(session: Session, command?: Command): Promise<void> {
    const line = this.#lineOf(session);
    if (line.state === "beginning" && command?.kind !== "reserve") checked(await line.shell.run("BEGIN"));
    if (line.state === "beginning") line.state = "open";
    if (command) await this.#probe(line, command);
    await this.#wake();
  }

  async end(session: Session, how: "COMMIT" | "ROLLBACK"): Promise<void> {
    const line = this.#lineOf(session);
    const output = line.state === "open" ? await line.shell.run(how) : { results: [] };
    line.reply = output.error ? await this.#refusal(line, output.error, false) : { status: "done", rows: [], count: 0 };
    line.state = "single";
    await this.#wake();
  }

  take(session: Session): Reply | undefined {
    const line = this.#lineOf(session);
    const { reply } = line;
    line.reply = undefined;
    return reply;
  }

  async rows(table: string): Promise<Row[]> {
    return [...(checked(await this.observer.run(`SELECT * FROM ${quote(table)}`)).results[0] ?? [])];
  }

  #lineOf(session: Session): Line {
    const line = this.#lines.get(session);
    if (!line) throw new Error(`Session ${session} has not begun.`);
    return line;
  }

  #attempt({ shell }: Line, { sql }: Command, timeout: number): Promise<ShellOutput> {
    return shell.run(`PRAGMA busy_timeout = ${timeout}`, sql, "SELECT changes() AS count, last_insert_rowid() AS id");
  }

  async #probe(line: Line, command: Command): Promise<void> {
    for (const timeout of PROBES_MILLISECONDS) {
      const start = performance.now();
      const output = await this.#attempt(line, command, timeout);
      if (!LOCKED.test(output.error ?? "") || performance.now() - start < timeout)
        return this.#answer(line, command, output);
    }
    this.#waiting.set(line, command);
  }

  async #wake(): Promise<void> {
    for (const [line, command] of this.#waiting) {
      const output = await this.#attempt(line, command, 0);
      if (LOCKED.test(output.error ?? "")) continue;
      this.#waiting.delete(line);
      await this.#answer(line, command, output);
    }
  }

  async #answer(line: Line, { kind }: Command, { results, error }: ShellOutput): Promise<void> {
    if (error !== undefined) {
      line.reply = await this.#refusal(line, error, line.state === "open" && !LOCKED.test(error));
      return;
    }
    const rows = results.length > 2 ? (results[1] ?? []) : [];
    const { count = 0, id } = results.at(-1)?.[0] ?? {};
    const writes = kind === "insert" || kind === "update" || kind === "delete";
    const insertId = kind === "insert" && count && id ? id : undefined;
    line.reply = { status: "done", rows, count: writes ? Number(count) : rows.length, insertId };
  }

  /** A transaction that was refused the lock stays open, and can never have it. So it is ended here. */
  async #refusal(line: Line, detail: string, survives: boolean): Promise<Reply> {
    const reason = REASONS.find(([pattern]) => pattern.test(detail))?.[1];
    if (!reason) throw new ServerError(detail, "SQLITE_ERROR");
    if (!survives && line.state === "open") {
      await line.shell.run("ROLLBACK");
      line.state = "single";
    }
    return { status: "refused", reason, detail, survives, atOnce: true };
  }
}
