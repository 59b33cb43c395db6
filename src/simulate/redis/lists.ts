import { listOf } from "../../model/lists.js";
import type { Value } from "../../model/sql.js";
import { type Handlers, OK, type RedisCall, RedisError, sliceOf } from "./call.js";
import type { KeyItem, RedisKey } from "./key.js";
import { popping } from "./sets.js";

/** An item's member is a number that gives its place, so a push or a pop changes one cell. */
export function inOrder(items: readonly KeyItem[]): KeyItem[] {
  return items.toSorted((a, b) => Number(a.member) - Number(b.member));
}

function push(key: RedisKey, isLeft: boolean, value: Value, expiry = key.expiry ?? null): void {
  const end = inOrder(key.items).at(isLeft ? 0 : -1);
  key.put(end ? Number(end.member) + (isLeft ? -1 : 1) : 0, value, expiry);
}

function take(key: RedisKey | undefined, isLeft: boolean): Value | undefined {
  const end = key && inOrder(key.items).at(isLeft ? 0 : -1);
  if (end) key.drop(end.member);
  return end?.value;
}

function pushAll(call: RedisCall, isLeft: boolean): Value {
  for (const value of call.all("value")) push(call.key, isLeft, value);
  return call.key.items.length;
}

/** From the first key that has anything. The answer is the element, without its key. */
function pop(call: RedisCall, isLeft: boolean): Value {
  const key = call.keys.find(({ exists }) => exists);
  const taken = popping(call, () => take(key, isLeft));
  return key ? taken : null;
}

function move(call: RedisCall): Value {
  const isLeft = (end: string, usual: boolean): boolean =>
    call.has(end) ? /left/i.test(String(call.one(end))) : usual;
  // A list that is turned round is never empty, so it keeps its lifetime.
  const { expiry = null } = call.destination;
  const value = take(call.key, isLeft("from", false));
  if (value !== undefined) push(call.destination, isLeft("to", true), value, expiry);
  return value ?? null;
}

function isSought(call: RedisCall): (item: KeyItem) => boolean {
  return ({ value }) => String(value) === String(call.one("value"));
}

export const LIST_COMMANDS: Handlers = {
  LLEN: ({ key }) => key.items.length,
  LINDEX: (call) => inOrder(call.key.items).at(call.integer("index"))?.value ?? null,
  LRANGE: (call) =>
    listOf(sliceOf(inOrder(call.key.items), call.integer("start"), call.integer("stop")).map(({ value }) => value)),
  LPOS: (call) => {
    const at = inOrder(call.key.items).findIndex(isSought(call));
    return at < 0 ? null : at;
  },
  LPUSH: (call) => pushAll(call, true),
  RPUSH: (call) => pushAll(call, false),
  LSET: (call) => {
    const item = inOrder(call.key.items).at(call.integer("index"));
    if (!item) throw new RedisError(call.key.exists ? "index out of range" : "no such key");
    call.key.put(item.member, call.one("value"));
    return OK;
  },
  LPOP: (call) => pop(call, true),
  RPOP: (call) => pop(call, false),
  BLPOP: (call) => pop(call, true),
  BRPOP: (call) => pop(call, false),
  LREM: (call) => {
    const count = call.integer("count");
    const found = inOrder(call.key.items).filter(isSought(call));
    const meant = count < 0 ? found.slice(count) : found.slice(0, count || undefined);
    return meant.filter(({ member }) => call.key.drop(member)).length;
  },
  LTRIM: (call) => {
    const items = inOrder(call.key.items);
    const kept = sliceOf(items, call.integer("start"), call.integer("stop"));
    for (const item of items) if (!kept.includes(item)) call.key.drop(item.member);
    // It counts as a change even where it drops nothing.
    if (kept.length === items.length && items.length > 0) call.key.touch();
    return OK;
  },
  RPOPLPUSH: move,
  BRPOPLPUSH: move,
  LMOVE: move,
  BLMOVE: move,
};
