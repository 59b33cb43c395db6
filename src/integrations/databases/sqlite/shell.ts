/** One connection to a SQLite file, as a process of SQLite's own shell. A driver would have to be compiled. */
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { devNull } from "node:os";
import type { Row } from "../../../model/sql.js";
import { ServerError, withinTime } from "../failure.js";

const TIME_LIMIT_MILLISECONDS = 30_000;

export interface ShellOutput {
  /** Of each statement that gave any. */
  readonly results: readonly (readonly Row[])[];
  /** The first error's words. */
  readonly error?: string;
}

export class Shell {
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #mark = `end_${randomBytes(8).toString("hex")}`;
  readonly #heard = { stdout: "", stderr: "" };
  #listener: (() => void) | undefined;
  #hasEnded = false;
  readonly ended: Promise<void>;

  constructor(program: string, file: string) {
    // In safe mode it reads, writes and runs nothing but this file.
    this.#child = spawn(program, ["-init", devNull, "-batch", "-safe", "-json", file], { env: {} });
    for (const stream of ["stdout", "stderr"] as const) {
      this.#child[stream].setEncoding("utf8").on("data", (text: string) => {
        this.#heard[stream] += text;
        this.#listener?.();
      });
    }
    this.#child.stdin.on("error", () => {});
    this.ended = new Promise<void>((resolve) =>
      this.#child.on("error", () => resolve()).on("close", () => resolve()),
    ).then(() => {
      this.#hasEnded = true;
      this.#listener?.();
    });
  }

  /** Answers and errors come on two streams, so each is given a last line to wait for. */
  run(...statements: readonly string[]): Promise<ShellOutput> {
    const mark = this.#mark;
    const answer = new Promise<ShellOutput>((resolve, reject) => {
      this.#listener = () => {
        const { stdout, stderr } = this.#heard;
        if (stdout.includes(mark) && stderr.includes(`table: ${mark}`)) resolve(this.#output());
        else if (this.#hasEnded) reject(new ServerError(`sqlite3 ended${stderr && `: ${stderr.split("\n")[0]}`}`));
      };
    });
    this.#child.stdin.write(`${statements.map((sql) => `${sql};\n`).join("")}SELECT * FROM ${mark};\n.print ${mark}\n`);
    this.#listener?.();
    return withinTime(answer, TIME_LIMIT_MILLISECONDS, () => this.close());
  }

  close(): void {
    this.#child.kill("SIGKILL");
  }

  #output(): ShellOutput {
    const { stdout, stderr } = this.#heard;
    [this.#heard.stdout, this.#heard.stderr, this.#listener] = ["", "", undefined];
    const lists = stdout.slice(0, stdout.indexOf(this.#mark)).match(/^\[.*?\}\]$/gms) ?? [];
    const error = /^.*near line \d+: (.*)/m.exec(stderr)?.[1];
    return { results: lists.map((list) => JSON.parse(list)), error: error?.includes(this.#mark) ? undefined : error };
  }
}
