import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ServerError } from "./failure.js";

export const START_LIMIT_MILLISECONDS = 60_000;
const STOP_LIMIT_MILLISECONDS = 5000;
/** A socket's path may be about 100 bytes long. */
const LONGEST_TEMPORARY_PATH = 60;

interface Kind {
  readonly title: string;
  readonly name: string;
  /** The folder that holds its programs. */
  readonly programs: string;
  /** Ends it at once, with its children. */
  readonly signal: NodeJS.Signals;
  readonly owner?: { readonly uid: number; readonly gid: number };
}

/** A server that is started from the installed programs in a temporary folder, and removed afterwards. */
export abstract class OwnServer {
  protected readonly folder: string;
  readonly #deadline = performance.now() + START_LIMIT_MILLISECONDS;
  #child: ChildProcess | undefined;
  #complaint = "";
  #stopping: Promise<void> | undefined;

  constructor(protected readonly kind: Kind) {
    // Another user may not be able to enter root's own temporary folder.
    const parent = kind.owner || tmpdir().length > LONGEST_TEMPORARY_PATH ? "/tmp" : tmpdir();
    this.folder = mkdtempSync(join(parent, `logic-audit-${kind.name}-`));
  }

  /** Gives its address. */
  abstract start(): Promise<string>;

  /** Stops it and removes its files. It may be called at any moment, and again. */
  stop(): Promise<void> {
    this.#stopping ??= this.#stop();
    return this.#stopping;
  }

  async #stop(): Promise<void> {
    const child = this.#child;
    if (child?.kill(this.kind.signal)) {
      await once(child, "exit", { signal: AbortSignal.timeout(STOP_LIMIT_MILLISECONDS) }).catch(() =>
        child.kill("SIGKILL"),
      );
    }
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 3 });
  }

  protected run(program: string, args: readonly string[]): ChildProcess {
    if (this.#stopping) throw new ServerError("it was interrupted");
    const child = spawn(join(this.kind.programs, program), args, {
      ...this.kind.owner,
      cwd: this.folder,
      env: { PATH: process.env.PATH, LC_ALL: "C" },
      stdio: ["ignore", "ignore", "pipe"],
    });
    const complain = (text: unknown): void => {
      this.#complaint = `${this.#complaint}${text}`.slice(-300);
    };
    child.on("error", complain).stderr.on("data", complain);
    this.#child = child;
    return child;
  }

  protected async pause(child: ChildProcess): Promise<void> {
    if (child.exitCode === null && child.signalCode === null && performance.now() < this.#deadline) return sleep(50);
    throw new ServerError(
      `a throw-away ${this.kind.title} did not start: ${this.#complaint.trim() || "it took too long"}`,
    );
  }
}
