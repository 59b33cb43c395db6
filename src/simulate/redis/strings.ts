import { listOf } from "../../model/lists.js";
import type { Value } from "../../model/sql.js";
import { tidy } from "../expression/values.js";
import { floatOf, type Handlers, integerOf, OK, type RedisCall, RedisError } from "./call.js";
import type { RedisKey } from "./key.js";

/** Adds to a string, or to a field of a hash. The key keeps its lifetime. */
export function increment(key: RedisKey, member: Value, amount: number, numberOf = integerOf): Value {
  const sum = tidy(numberOf(key.read(member) ?? 0) + amount);
  key.put(member, sum);
  return sum;
}

function lifetimeOf(call: RedisCall): number | undefined {
  const { lifetime } = call;
  const isRelative = call.has("seconds") || call.has("milliseconds");
  if (isRelative && Number(lifetime) <= 0) throw new RedisError("invalid expire time");
  return lifetime;
}

/** A key that is set loses its lifetime. */
function set(call: RedisCall): Value {
  const { key } = call;
  const lifetime = lifetimeOf(call);
  const old = key.read();
  const isSkipped = key.exists ? call.has("NX") : call.has("XX");
  if (!isSkipped && lifetime !== undefined && lifetime <= 0) {
    // It is written, and has expired at once.
    key.clear();
    key.touch();
  } else if (!isSkipped) {
    const kept = (call.has("KEEPTTL") && key.expiry) || null;
    key.put(null, call.one("value"), lifetime === undefined ? kept : key.expiryIn(lifetime));
  }
  if (call.has("GET") || call.command.name === "GETSET") return old;
  return isSkipped ? null : OK;
}

function setAll(call: RedisCall): Value {
  const values = call.all("value");
  for (const [at, key] of call.keys.entries()) key.put(null, values[at] ?? null, null);
  return OK;
}

function setAllIfAbsent(call: RedisCall): Value {
  if (call.keys.some((key) => key.exists)) return 0;
  setAll(call);
  return 1;
}

export const STRING_COMMANDS: Handlers = {
  GET: ({ key }) => key.read(),
  MGET: ({ keys }) => listOf(keys.map((key) => key.read())),
  GETDEL: ({ key }) => {
    const old = key.read();
    if (key.exists) key.clear();
    return old;
  },
  GETEX: (call) => {
    const { key } = call;
    const [old, lifetime] = [key.read(), key.exists ? lifetimeOf(call) : undefined];
    if (lifetime !== undefined && lifetime <= 0) key.clear();
    else if (lifetime !== undefined || (call.has("PERSIST") && key.expiry)) key.expire(lifetime);
    return old;
  },
  SET: set,
  SETEX: set,
  PSETEX: set,
  GETSET: set,
  MSET: setAll,
  SETNX: setAllIfAbsent,
  MSETNX: setAllIfAbsent,
  INCR: ({ key }) => increment(key, null, 1),
  DECR: ({ key }) => increment(key, null, -1),
  INCRBY: (call) => increment(call.key, null, call.integer("increment")),
  DECRBY: (call) => increment(call.key, null, -call.integer("decrement")),
  INCRBYFLOAT: (call) => increment(call.key, null, floatOf(call.one("increment")), floatOf),
};
