/** A PostgreSQL of our own, from the installed programs. It listens only on a socket in a private folder. */
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, isAbsolute, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { connect } from "./connect.js";
import { ServerError } from "./failure.js";

const START_LIMIT_MILLISECONDS = 60_000;
const STOP_LIMIT_MILLISECONDS = 5000;
/** A socket's path may be about 100 bytes long. */
const LONGEST_TEMPORARY_PATH = 60;
/** Where packages keep the programs off the PATH: a folder, and how the name of each version in it starts. */
const HOMES = [
  ["/usr/lib/postgresql", ""],
  ["/usr", "pgsql-"],
  ["/opt/homebrew/opt", "postgresql"],
  ["/usr/local/opt", "postgresql"],
  ["/Applications/Postgres.app/Contents/Versions", ""],
] as const;

function versionsIn(home: string, prefix: string): string[] {
  const names = existsSync(home) ? readdirSync(home).filter((name) => name.startsWith(prefix)) : [];
  return names.sort((a, b) => b.localeCompare(a, "en", { numeric: true })).map((name) => join(home, name, "bin"));
}

/** The folder that holds `initdb` and `postgres`. */
export function findPostgres(): string | undefined {
  const onPath = (process.env.PATH ?? "").split(delimiter).filter(isAbsolute);
  const folders = [...onPath, ...HOMES.flatMap(([home, prefix]) => versionsIn(home, prefix))];
  return folders.find((folder) => ["initdb", "postgres"].every((program) => existsSync(join(folder, program))));
}

/** PostgreSQL refuses to run as root. */
function unprivileged(): { uid: number; gid: number } | undefined {
  if (process.getuid?.() !== 0) return undefined;
  const idOf = (flag: string): number => Number(execFileSync("/usr/bin/id", [flag, "nobody"], { encoding: "utf8" }));
  return { uid: idOf("-u"), gid: idOf("-g") };
}

export class Throwaway {
  readonly #owner = unprivileged();
  // Another user may not be able to enter root's own temporary folder.
  readonly #folder = mkdtempSync(
    join(this.#owner || tmpdir().length > LONGEST_TEMPORARY_PATH ? "/tmp" : tmpdir(), "logic-audit-postgres-"),
  );
  #child: ChildProcess | undefined;
  #complaint = "";
  #stopping: Promise<void> | undefined;

  constructor(private readonly programs: string) {}

  /** Gives its address. */
  async start(): Promise<string> {
    if (this.#owner) chownSync(this.#folder, this.#owner.uid, this.#owner.gid);
    const deadline = performance.now() + START_LIMIT_MILLISECONDS;
    const data = join(this.#folder, "data");
    const init = this.#run("initdb", ["-D", data, "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "-N"]);
    while (init.exitCode !== 0) await this.#pause(init, deadline);
    const server = this.#run("postgres", ["-D", data, "-k", this.#folder, "-h", "", "-p", "5432", "-F"]);
    const url = `postgres://postgres@localhost:5432/postgres?sslmode=disable&host=${encodeURIComponent(this.#folder)}`;
    for (;;) {
      await this.#pause(server, deadline);
      const connection = await connect(url, START_LIMIT_MILLISECONDS).catch(() => undefined);
      connection?.close();
      if (connection) return url;
    }
  }

  /** Stops it and removes its files. It may be called at any moment, and again. */
  stop(): Promise<void> {
    this.#stopping ??= this.#stop();
    return this.#stopping;
  }

  async #stop(): Promise<void> {
    const child = this.#child;
    // SIGQUIT is PostgreSQL's immediate shutdown, which also ends its children.
    if (child?.kill("SIGQUIT")) {
      await once(child, "exit", { signal: AbortSignal.timeout(STOP_LIMIT_MILLISECONDS) }).catch(() =>
        child.kill("SIGKILL"),
      );
    }
    rmSync(this.#folder, { recursive: true, force: true, maxRetries: 3 });
  }

  #run(program: string, args: readonly string[]): ChildProcess {
    if (this.#stopping) throw new ServerError("it was interrupted");
    const child = spawn(join(this.programs, program), args, {
      ...this.#owner,
      cwd: this.#folder,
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

  async #pause(child: ChildProcess, deadline: number): Promise<void> {
    if (child.exitCode === null && child.signalCode === null && performance.now() < deadline) return sleep(50);
    throw new ServerError(`a throw-away PostgreSQL did not start: ${this.#complaint.trim() || "it took too long"}`);
  }
}
