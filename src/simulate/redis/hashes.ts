import { listOf } from "../../model/lists.js";
import type { Value } from "../../model/sql.js";
import { floatOf, type Handlers, OK, type RedisCall } from "./call.js";
import { byMember } from "./sets.js";
import { increment } from "./strings.js";

/** Gives how many fields are new. */
function setFields(call: RedisCall): number {
  const { key } = call;
  const before = key.items.length;
  const values = call.all("value");
  for (const [at, field] of call.all("field").entries()) key.put(field, values[at] ?? null);
  return key.items.length - before;
}

function hasField(call: RedisCall): boolean {
  return call.key.get(call.one("field")) !== undefined;
}

export const HASH_COMMANDS: Handlers = {
  HGET: (call) => call.key.read(call.one("field")),
  HMGET: (call) => listOf(call.each("field").map((field) => call.key.read(field))),
  HEXISTS: (call) => Number(hasField(call)),
  HGETALL: ({ key }) => listOf(byMember(key.items).map(({ member, value }) => ({ field: member, value }))),
  HKEYS: ({ key }) => listOf(byMember(key.items).map(({ member }) => member)),
  HVALS: ({ key }) => listOf(byMember(key.items).map(({ value }) => value)),
  HLEN: ({ key }) => key.items.length,
  HSET: setFields,
  HMSET: (call): Value => {
    setFields(call);
    return OK;
  },
  HSETNX: (call) => (hasField(call) ? 0 : setFields(call)),
  HINCRBY: (call) => increment(call.key, call.one("field"), call.integer("increment")),
  HINCRBYFLOAT: (call) => increment(call.key, call.one("field"), floatOf(call.one("increment")), floatOf),
  HDEL: (call) => call.each("field").filter((field) => call.key.drop(field)).length,
};
