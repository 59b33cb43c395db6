import { randomUUID } from "node:crypto";
import { ServerError } from "../databases/failure.js";
import { connectRedis, type RedisConnection } from "../live/redis.js";

const TIME_LIMIT_MILLISECONDS = 10_000;

/** Keys of our own on a server. Each has a prefix that no other key has, and all are removed afterwards. */
export class Keyspace {
  readonly #prefix = `logic-audit:${randomUUID()}:`;
  readonly #keys = new Set<string>();
  readonly #connections = new Map<unknown, Promise<RedisConnection>>();
  #closing: Promise<void> | undefined;

  constructor(private readonly url: string) {}

  /** The server's name for one of the design's keys. */
  key(name: string): string {
    this.#keys.add(this.#prefix + name);
    return this.#prefix + name;
  }

  /** Each `owner` has a connection of its own. */
  async send(owner: unknown, words: readonly string[]): Promise<unknown> {
    const opening = this.#closing
      ? undefined
      : (this.#connections.get(owner) ?? connectRedis(this.url, TIME_LIMIT_MILLISECONDS));
    if (opening) this.#connections.set(owner, opening);
    const connection = await opening;
    if (!connection || this.#closing) throw new ServerError("it was interrupted");
    return connection.send(words);
  }

  /** It may be called at any moment, and again. */
  close(): Promise<void> {
    this.#closing ??= this.#close();
    return this.#closing;
  }

  /** Each connection answers once more first, so that no command of ours comes after the removal. */
  async #close(): Promise<void> {
    const opened = await Promise.allSettled(this.#connections.values());
    const connections = opened.flatMap((one) => (one.status === "fulfilled" ? one.value : []));
    await Promise.allSettled(connections.map((connection) => connection.send(["PING"])));
    for (const connection of connections) connection.close();
    if (connections.length === 0 || this.#keys.size === 0) return;
    const cleaner = await connectRedis(this.url, TIME_LIMIT_MILLISECONDS);
    await cleaner.send(["DEL", ...this.#keys]).finally(cleaner.close);
  }
}

export class RedisServer {
  #open: Keyspace | undefined;

  constructor(private readonly url: string) {}

  async inKeyspace<Result>(work: (keyspace: Keyspace) => Promise<Result>): Promise<Result> {
    const keyspace = new Keyspace(this.url);
    this.#open = keyspace;
    try {
      return await work(keyspace);
    } finally {
      await keyspace.close();
    }
  }

  async close(): Promise<void> {
    await this.#open?.close();
  }
}
