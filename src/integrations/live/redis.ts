import { createClient } from "@redis/client";
import type { Reading } from "../../model/evidence/observations.js";
import { isFields, unpacked } from "../../model/evidence/values.js";
import { failureOf, ServerError, withinTime } from "../databases/failure.js";
import { AddressOptions, choiceOf } from "../databases/tls/options.js";
import { readingOf, type Session } from "./session.js";

/** Sends only TYPE, GET and HGETALL. A query is always one key, never a command. */
export async function openRedis(url: string, timeLimit: number): Promise<Session> {
  if (!URL.canParse(url)) throw new ServerError("the address is not a URL");
  const options = new AddressOptions(url);
  if (/^rediss/i.test(url)) choiceOf("ssl_cert_reqs", options.take("ssl_cert_reqs"), ["required", "CERT_REQUIRED"]);
  options.rest("for TLS, start it with rediss://, and name your own authority with NODE_EXTRA_CA_CERTS");
  const abandoned = new AbortController();
  const socket = { reconnectStrategy: false, connectTimeout: timeLimit * 2, signal: abandoned.signal } as const;
  const client = createClient({ url, socket, RESP: 2, disableClientInfo: true });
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
  const read = async (key: string): Promise<Reading> => {
    const type = await client.type(key);
    if (type === "hash") {
      const fields = await client.hGetAll(key);
      return Object.keys(fields).length ? readingOf(fields) : { value: null };
    }
    if (type !== "string" && type !== "none") throw new ServerError(`its key is a ${type}, not a string or a hash`);
    const value = unpacked(await client.get(key));
    return isFields(value) && Object.hasOwn(value, "version") ? readingOf(value) : { value };
  };
  await limited(client.connect(), "connecting");
  return { read: (key) => limited(read(key), "querying"), close };
}
