import { listOf } from "../../model/lists.js";
import type { Value } from "../../model/sql.js";
import { type Handlers, type RedisCall, RedisError } from "./call.js";
import type { KeyItem, RedisKey } from "./key.js";

/** Redis compares members as text. Where it promises no order, this one makes equal states look equal. */
export function byMember(items: readonly KeyItem[]): KeyItem[] {
  return items.toSorted(
    (a, b) => Number(String(a.member) > String(b.member)) - Number(String(a.member) < String(b.member)),
  );
}

/** One answer without a count, and a list with one. `take` gives undefined once there is nothing left. */
export function popping(call: RedisCall, take: () => Value | undefined): Value {
  if (!call.has("count")) return take() ?? null;
  const count = call.integer("count");
  if (count < 0) throw new RedisError("value is out of range, must be positive");
  const taken: Value[] = [];
  while (taken.length < count) {
    const next = take();
    if (next === undefined) break;
    taken.push(next);
  }
  return listOf(taken);
}

export function removeMembers(call: RedisCall): Value {
  return call.each("member").filter((member) => call.key.get(member) !== undefined && call.key.drop(member)).length;
}

function add(key: RedisKey, member: Value): boolean {
  const isNew = key.get(member) === undefined;
  if (isNew) key.put(member, true);
  return isNew;
}

function anyMember(call: RedisCall): Value | undefined {
  return call.anyOf(byMember(call.key.items))?.member;
}

export const SET_COMMANDS: Handlers = {
  SISMEMBER: (call) => Number(call.key.get(call.one("member")) !== undefined),
  SMEMBERS: ({ key }) => listOf(byMember(key.items).map(({ member }) => member)),
  SRANDMEMBER: (call) => anyMember(call) ?? null,
  SCARD: ({ key }) => key.items.length,
  SADD: (call) => call.each("member").filter((member) => add(call.key, member)).length,
  SREM: removeMembers,
  SPOP: (call) =>
    popping(call, () => {
      const member = anyMember(call);
      if (member !== undefined) call.key.drop(member);
      return member;
    }),
  SMOVE: (call) => {
    const { key, destination } = call;
    const member = call.one("member");
    if (key.get(member) === undefined) return 0;
    if (key.id !== destination.id && key.drop(member)) add(destination, member);
    return 1;
  },
};
