import { join } from "node:path";
import { OwnServer, START_LIMIT_MILLISECONDS } from "../databases/own-server.js";
import { connectRedis } from "../live/redis.js";

export const REDIS_PROGRAM = "redis-server";

/** A Redis of our own, from the installed program. It listens only on a socket in a private folder, and saves nothing. */
export class ThrowawayRedis extends OwnServer {
  constructor(programs: string) {
    super({ title: "Redis", name: "redis", programs, signal: "SIGKILL" });
  }

  async start(): Promise<string> {
    const socket = join(this.folder, "socket");
    const server = this.run(REDIS_PROGRAM, ["--port", "0", "--unixsocket", socket, "--save", ""]);
    const url = `redis+unix://${encodeURI(socket)}`;
    for (;;) {
      await this.pause(server);
      const connection = await connectRedis(url, START_LIMIT_MILLISECONDS).catch(() => undefined);
      connection?.close();
      if (connection) return url;
    }
  }
}
