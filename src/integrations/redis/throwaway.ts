import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, isAbsolute, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ServerError } from "../databases/failure.js";
import { connectRedis } from "../live/redis.js";

const START_LIMIT_MILLISECONDS = 20_000;
/** A socket's path may be about 100 bytes long. */
const LONGEST_TEMPORARY_PATH = 60;

export function findRedis(): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter).filter(isAbsolute);
  return ["redis-server", "valkey-server"]
    .flatMap((name) => folders.map((folder) => join(folder, name)))
    .find(existsSync);
}

/** A Redis of our own, from the installed program. It listens only on a socket in a private folder, and saves nothing. */
export class ThrowawayRedis {
  readonly #folder = mkdtempSync(
    join(tmpdir().length > LONGEST_TEMPORARY_PATH ? "/tmp" : tmpdir(), "logic-audit-redis-"),
  );
  #child: ChildProcess | undefined;

  constructor(private readonly program: string) {}

  /** Gives its address. */
  async start(): Promise<string> {
    const socket = join(this.#folder, "socket");
    const args = ["--port", "0", "--unixsocket", socket, "--save", "", "--dir", this.#folder];
    const child = spawn(this.program, args, { stdio: "ignore" }).on("error", () => {});
    this.#child = child;
    const url = `redis+unix://${encodeURI(socket)}`;
    const deadline = performance.now() + START_LIMIT_MILLISECONDS;
    while (child.exitCode === null && child.signalCode === null && performance.now() < deadline) {
      await sleep(20);
      const connection = await connectRedis(url, START_LIMIT_MILLISECONDS).catch(() => undefined);
      connection?.close();
      if (connection) return url;
    }
    throw new ServerError("a throw-away Redis did not start");
  }

  /** Stops it and removes its files. It may be called at any moment, and again. */
  async stop(): Promise<void> {
    if (this.#child?.kill("SIGKILL")) await once(this.#child, "exit");
    rmSync(this.#folder, { recursive: true, force: true, maxRetries: 3 });
  }
}
