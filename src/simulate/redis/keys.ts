import type { Value } from "../../model/sql.js";
import { type Handlers, OK, type RedisCall, RedisError } from "./call.js";

/** The commands that take a key of any type. */

function del({ keys }: RedisCall): Value {
  return keys.filter((key) => key.clear()).length;
}

/** To NX, XX, GT and LT, a key without a lifetime lives for ever. */
function expire(call: RedisCall): Value {
  const { key, lifetime = 0 } = call;
  const left = key.expiry ? key.expiry.at - call.clock : Number.POSITIVE_INFINITY;
  const isWanted = { NX: !key.expiry, XX: !!key.expiry, GT: lifetime > left, LT: lifetime < left };
  if (!key.exists || Object.entries(isWanted).some(([option, holds]) => call.has(option) && !holds)) return 0;
  if (lifetime > 0) key.expire(lifetime);
  else key.clear();
  return 1;
}

function timeLeft({ key, clock }: RedisCall, unit: number): Value {
  if (!key.exists) return -2;
  return key.expiry ? Math.round((key.expiry.at - clock) / unit) : -1;
}

function rename({ key, destination }: RedisCall): Value {
  const { items, expiry = null } = key;
  if (items.length === 0) throw new RedisError("no such key");
  if (key.id === destination.id) return OK;
  key.clear();
  if (destination.exists) destination.clear();
  for (const { member, value } of items) destination.put(member, value, expiry);
  return OK;
}

export const KEY_COMMANDS: Handlers = {
  DEL: del,
  UNLINK: del,
  EXISTS: ({ keys }) => keys.filter((key) => key.exists).length,
  EXPIRE: expire,
  PEXPIRE: expire,
  EXPIREAT: expire,
  PEXPIREAT: expire,
  TTL: (call) => timeLeft(call, 1000),
  PTTL: (call) => timeLeft(call, 1),
  PERSIST: ({ key }) => {
    if (!key.expiry) return 0;
    key.expire(undefined);
    return 1;
  },
  RENAME: rename,
  RENAMENX: (call) => (call.key.exists && call.destination.exists ? 0 : Number(rename(call) === OK)),
};
