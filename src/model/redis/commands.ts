import { membersOf } from "../lists.js";
import type { Expr, Value } from "../sql.js";

export type RedisType = "string" | "hash" | "set" | "sorted set" | "list";

/** One command as it is written. An argument that mixes text and `{names}` is a call of `concat`. */
export interface RedisCommand {
  /** In upper case. */
  readonly name: string;
  readonly args: readonly Expr[];
  /** The variable that gets the answer. */
  readonly result?: string;
  /** The answer is a list of one at most, and the variable gets its item, or NULL. */
  readonly isSingle?: true;
}

interface RedisCommandSpec {
  /** What its keys must hold. Absent where any type will do. */
  readonly type?: RedisType;
  /** Its arguments, as in Redis's manual. `(a b)...` repeats. */
  readonly usage: string;
  /** The plain step that it is most like. `move` takes from `source` and gives to `destination`. */
  readonly does: "get" | "set" | "claim" | "add" | "remove" | "expire" | "move" | "nothing";
  /** What its answer is made of. Without it, the answer only says how things went. */
  readonly answers?: "value" | "member" | "count";
}

type Row = readonly [
  names: string,
  usage: string,
  does: RedisCommandSpec["does"],
  answers?: RedisCommandSpec["answers"],
];

const LIFETIME = "EX seconds|PX milliseconds|EXAT time|PXAT time-ms";
const WHEN = "[NX|XX|GT|LT]";
const PAGE = "[WITHSCORES] [LIMIT offset count]";

const ANY_TYPE: readonly Row[] = [
  ["DEL UNLINK", "(key)...", "remove"],
  ["EXISTS WATCH", "(key)...", "get"],
  ["TTL PTTL", "key", "get"],
  ["EXPIRE", `key seconds ${WHEN}`, "expire"],
  ["PEXPIRE", `key milliseconds ${WHEN}`, "expire"],
  ["EXPIREAT", `key time ${WHEN}`, "expire"],
  ["PEXPIREAT", `key time-ms ${WHEN}`, "expire"],
  ["PERSIST", "key", "expire"],
  ["RENAME RENAMENX", "source destination", "move"],
  ["MULTI EXEC DISCARD UNWATCH", "", "nothing"],
];

const BY_TYPE: Readonly<Record<RedisType, readonly Row[]>> = {
  string: [
    ["GET", "key", "get", "value"],
    ["MGET", "(key)...", "get", "value"],
    ["GETEX", `key [${LIFETIME}|PERSIST]`, "expire", "value"],
    ["GETDEL", "key", "remove", "value"],
    ["GETSET", "key value", "set", "value"],
    ["SET", `key value [NX|XX] [GET] [${LIFETIME}|KEEPTTL]`, "set"],
    ["SETEX", "key seconds value", "set"],
    ["PSETEX", "key milliseconds value", "set"],
    ["SETNX", "key value", "claim"],
    ["MSET", "(key value)...", "set"],
    ["MSETNX", "(key value)...", "claim"],
    ["INCR DECR", "key", "add", "value"],
    ["INCRBY INCRBYFLOAT", "key increment", "add", "value"],
    ["DECRBY", "key decrement", "add", "value"],
  ],
  hash: [
    ["HGET", "key field", "get", "value"],
    ["HMGET", "key (field)...", "get", "value"],
    ["HEXISTS", "key field", "get"],
    ["HGETALL HVALS", "key", "get", "value"],
    ["HKEYS", "key", "get", "member"],
    ["HLEN", "key", "get", "count"],
    ["HSET HMSET", "key (field value)...", "set"],
    ["HSETNX", "key field value", "claim"],
    ["HINCRBY HINCRBYFLOAT", "key field increment", "add", "value"],
    ["HDEL", "key (field)...", "remove"],
  ],
  set: [
    ["SISMEMBER", "key member", "get"],
    ["SMEMBERS SRANDMEMBER", "key", "get", "member"],
    ["SCARD", "key", "get", "count"],
    ["SADD", "key (member)...", "claim"],
    ["SREM", "key (member)...", "remove"],
    ["SPOP", "key [count]", "remove", "member"],
    ["SMOVE", "source destination member", "move"],
  ],
  "sorted set": [
    ["ZSCORE", "key member", "get", "value"],
    ["ZRANK ZREVRANK", "key member", "get", "count"],
    ["ZCARD", "key", "get", "count"],
    ["ZCOUNT", "key min max", "get", "count"],
    ["ZRANGE", `key min max [BYSCORE] [REV] ${PAGE}`, "get", "member"],
    ["ZREVRANGE", "key start stop [WITHSCORES]", "get", "member"],
    ["ZRANGEBYSCORE", `key min max ${PAGE}`, "get", "member"],
    ["ZREVRANGEBYSCORE", `key max min ${PAGE}`, "get", "member"],
    ["ZADD", "key [NX|XX] [GT|LT] [CH] (score member)...", "set"],
    ["ZINCRBY", "key increment member", "add", "value"],
    ["ZREM", "key (member)...", "remove"],
    ["ZREMRANGEBYSCORE", "key min max", "remove"],
    ["ZREMRANGEBYRANK", "key start stop", "remove"],
    ["ZPOPMIN ZPOPMAX", "key [count]", "remove", "member"],
    ["BZPOPMIN BZPOPMAX", "(key)... timeout", "remove", "member"],
  ],
  list: [
    ["LLEN", "key", "get", "count"],
    ["LINDEX", "key index", "get", "value"],
    ["LRANGE", "key start stop", "get", "value"],
    ["LPOS", "key value", "get"],
    ["LPUSH RPUSH", "key (value)...", "set", "count"],
    ["LSET", "key index value", "set"],
    ["LPOP RPOP", "key [count]", "remove", "value"],
    ["BLPOP BRPOP", "(key)... timeout", "remove", "value"],
    ["LREM", "key count value", "remove"],
    ["LTRIM", "key start stop", "remove"],
    ["RPOPLPUSH", "source destination", "move", "value"],
    ["BRPOPLPUSH", "source destination timeout", "move", "value"],
    ["LMOVE", "source destination from to", "move", "value"],
    ["BLMOVE", "source destination from to timeout", "move", "value"],
  ],
};

function specsOf(rows: readonly Row[], type?: RedisType): [string, RedisCommandSpec][] {
  return rows.flatMap(([names, usage, does, answers]) =>
    names.split(" ").map((name): [string, RedisCommandSpec] => [name, { type, usage, does, answers }]),
  );
}

/** Every command that is simulated. */
export const COMMANDS: ReadonlyMap<string, RedisCommandSpec> = new Map([
  ...specsOf(ANY_TYPE),
  ...Object.entries(BY_TYPE).flatMap(([type, rows]) => specsOf(rows, type as RedisType)),
]);

export function specOf({ name }: RedisCommand): RedisCommandSpec {
  return COMMANDS.get(name) ?? { usage: "", does: "nothing" };
}

export function answersList({ name, args }: RedisCommand): boolean {
  const isCounted = /^(?:[LRS]POP|ZPOPM..)$/.test(name) && args.length > 1;
  return isCounted || /^(?:H?MGET|HGETALL|HKEYS|HVALS|SMEMBERS|[LZ]RANGE\w*|ZREVRANGE\w*)$/.test(name);
}

/** What the command's variable gets. */
export function heardOf({ isSingle }: RedisCommand, answer: Value): Value {
  return isSingle && answer !== null ? (membersOf(answer)[0] ?? null) : answer;
}
