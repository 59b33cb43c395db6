import { ServerError } from "../../integrations/databases/failure.js";
import { folderWith } from "../../integrations/databases/programs.js";
import { RedisServer } from "../../integrations/redis/server.js";
import { REDIS_PROGRAM, ThrowawayRedis } from "../../integrations/redis/throwaway.js";
import { UsageError } from "../errors.js";
import { notify } from "../terminal.js";

const HINT = "--redis-url redis://HOST:6379";

export function isRedisAddress(url: string | undefined): boolean {
  return /^rediss?:\/\//i.test(url ?? "");
}

/** The Redis of one `replay`: the one that was named, or one that is started when first needed. */
export class RedisHost {
  #server: RedisServer | undefined;
  #own: ThrowawayRedis | undefined;

  constructor(url: string | undefined) {
    if (url === undefined) return;
    if (!isRedisAddress(url)) throw new UsageError("--redis-url is not the address of a Redis.", `Give ${HINT}`);
    this.#server = new RedisServer(url);
  }

  /** A wrong address is an error even where nothing turns out to need it. */
  async check(): Promise<void> {
    await this.#server
      ?.inKeyspace((keyspace) => keyspace.send(this, ["PING"]))
      .catch((error: unknown) => {
        if (!(error instanceof ServerError)) throw error;
        throw new UsageError(
          `Redis could not be used: ${error.message}.`,
          "Check that --redis-url names a running server.",
        );
      });
  }

  async server(): Promise<RedisServer> {
    this.#server ??= new RedisServer(await this.#start());
    return this.#server;
  }

  async close(): Promise<void> {
    await (this.#own ? this.#own.stop() : this.#server?.close());
  }

  #start(): Promise<string> {
    const programs = folderWith([REDIS_PROGRAM]);
    if (programs === undefined) {
      const mend = `Install it (apt install redis-server, or brew install redis), or add ${HINT}`;
      throw new UsageError(`replay needs Redis, and its program ${REDIS_PROGRAM} was not found.`, mend);
    }
    notify("Starting a throw-away Redis.");
    this.#own = new ThrowawayRedis(programs);
    return this.#own.start();
  }
}
