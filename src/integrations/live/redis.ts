import { createClient, ErrorReply } from "@redis/client";
import type { ObservedValue } from "../../model/evidence/observations.js";
import { isFields, unpacked } from "../../model/evidence/values.js";
import { failureOf, ServerError, withinTime } from "../databases/failure.js";
import { AddressOptions, choiceOf } from "../databases/tls/options.js";
import { type ReadOnlySession, readingOf } from "./session.js";

export interface RedisConnection {
  /** An error that Redis answers with is given, not thrown. */
  send(words: readonly string[]): Promise<unknown>;
  close(): void;
}

type Client = ReturnType<typeof clientFor>;

function clientFor(url: string, timeLimit: number, signal: AbortSignal) {
  const socket = { reconnectStrategy: false, connectTimeout: timeLimit * 2, signal } as const;
  const { protocol, pathname } = new URL(url);
  const address =
    protocol === "redis+unix:"
      ? { socket: { ...socket, path: decodeURI(pathname), tls: false as const } }
      : { url, socket };
  return createClient({ ...address, RESP: 2, disableClientInfo: true });
}

interface Opened {
  readonly client: Client;
  limited<T>(work: Promise<T>, during: "connecting" | "querying"): Promise<T>;
  close(): void;
}

async function open(url: string, timeLimit: number): Promise<Opened> {
  if (!URL.canParse(url)) throw new ServerError("the address is not a URL");
  const options = new AddressOptions(url);
  if (/^rediss/i.test(url)) choiceOf("ssl_cert_reqs", options.take("ssl_cert_reqs"), ["required", "CERT_REQUIRED"]);
  options.rest("for TLS, start it with rediss://, and name your own authority with NODE_EXTRA_CA_CERTS");
  const abandoned = new AbortController();
  const client = clientFor(url, timeLimit, abandoned.signal);
  // A connection that breaks also fails the command that is waiting for it.
  client.on("error", () => {});
  const close = (): void => {
    if (client.isOpen) client.destroy();
    abandoned.abort();
  };
  const limited = <T>(work: Promise<T>, during: "connecting" | "querying"): Promise<T> =>
    withinTime(work, timeLimit, close).catch((error: unknown) => {
      if (during === "connecting") close();
      throw failureOf(error, url, during);
    });
  await limited(client.connect(), "connecting");
  return { client, limited, close };
}

/** For `replay`, which sends commands of its own making. */
export async function connectRedis(url: string, timeLimit: number): Promise<RedisConnection> {
  const { client, limited, close } = await open(url, timeLimit);
  const answered = (error: unknown): unknown => {
    if (error instanceof ErrorReply && /^(?:ERR (?!unknown command)|WRONGTYPE)/.test(error.message)) return error;
    throw error;
  };
  return { send: (words) => limited(client.sendCommand([...words]).catch(answered), "querying"), close };
}

/** Sends only TYPE, GET and HGETALL. A query is always one key, never a command. */
export async function openRedis(url: string, timeLimit: number): Promise<ReadOnlySession> {
  const { client, limited, close } = await open(url, timeLimit);
  const read = async (key: string): Promise<ObservedValue> => {
    const type = await client.type(key);
    if (type === "hash") {
      const fields = await client.hGetAll(key);
      return Object.keys(fields).length ? readingOf(fields) : { value: null };
    }
    if (type !== "string" && type !== "none") throw new ServerError(`its key is a ${type}, not a string or a hash`);
    const value = unpacked(await client.get(key));
    return isFields(value) && Object.hasOwn(value, "version") ? readingOf(value) : { value };
  };
  return { read: (key) => limited(read(key), "querying"), close };
}
