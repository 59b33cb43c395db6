import { listOf } from "../../model/lists.js";
import type { Value } from "../../model/sql.js";
import { tidy } from "../expression/values.js";
import { floatOf, type Handlers, integerOf, type RedisCall, sliceOf } from "./call.js";
import type { KeyItem, RedisKey } from "./key.js";
import { byMember, popping, removeMembers } from "./sets.js";

function ranked({ items }: RedisKey, isReversed = false): KeyItem[] {
  const sorted = byMember(items).sort((a, b) => Math.sign(Number(a.value) - Number(b.value)));
  return isReversed ? sorted.reverse() : sorted;
}

/** `(5` leaves 5 itself out. */
function boundOf(written: Value): { readonly score: number; readonly isOpen: boolean } {
  const isOpen = String(written).startsWith("(");
  return { score: floatOf(isOpen ? String(written).slice(1) : written), isOpen };
}

function between(items: readonly KeyItem[], low: Value, high: Value): KeyItem[] {
  const [min, max] = [boundOf(low), boundOf(high)];
  return items.filter(({ value }) => {
    const score = Number(value);
    return (
      (min.isOpen ? score > min.score : score >= min.score) && (max.isOpen ? score < max.score : score <= max.score)
    );
  });
}

function inScores(call: RedisCall, isReversed = false): KeyItem[] {
  return between(ranked(call.key, isReversed), call.one("min"), call.one("max"));
}

function inRanks(call: RedisCall, isReversed = false): KeyItem[] {
  return sliceOf(ranked(call.key, isReversed), call.integer("start"), call.integer("stop"));
}

function answer(call: RedisCall, items: readonly KeyItem[]): Value {
  const [offset, count] = call.has("LIMIT") ? [call.integer("offset"), call.integer("count")] : [0, -1];
  const page = offset < 0 ? [] : items.slice(offset, count < 0 ? undefined : offset + count);
  return listOf(page.map(({ member, value }) => (call.has("WITHSCORES") ? { member, score: value } : member)));
}

function range(call: RedisCall): Value {
  const isReversed = call.has("REV");
  const [first, second] = [call.one("min"), call.one("max")];
  const items = ranked(call.key, isReversed);
  if (!call.has("BYSCORE")) return answer(call, sliceOf(items, integerOf(first), integerOf(second)));
  return answer(call, isReversed ? between(items, second, first) : between(items, first, second));
}

function add(call: RedisCall): Value {
  const { key } = call;
  const scores = call.all("score").map(floatOf);
  const counted = call.all("member").filter((member, at) => {
    const [old, score = 0] = [key.get(member), scores[at]];
    const isHeldBack = (call.has("GT") && score < Number(old)) || (call.has("LT") && score > Number(old));
    if (old === undefined ? call.has("XX") : call.has("NX") || isHeldBack || old === score) return false;
    key.put(member, score);
    return old === undefined || call.has("CH");
  });
  return counted.length;
}

function rankOf(call: RedisCall, isReversed: boolean): Value {
  const rank = ranked(call.key, isReversed).findIndex(({ member }) => String(member) === String(call.one("member")));
  return rank < 0 ? null : rank;
}

function dropAll({ key }: RedisCall, items: readonly KeyItem[]): Value {
  return items.filter(({ member }) => key.drop(member)).length;
}

/** From the first key that has anything. The answer is the member, without its score. */
function pop(call: RedisCall, isReversed: boolean): Value {
  return popping(call, () => {
    const key = call.keys.find(({ exists }) => exists);
    const [first] = key ? ranked(key, isReversed) : [];
    if (first) key?.drop(first.member);
    return first?.member;
  });
}

export const SORTED_SET_COMMANDS: Handlers = {
  ZSCORE: (call) => call.key.get(call.one("member")) ?? null,
  ZRANK: (call) => rankOf(call, false),
  ZREVRANK: (call) => rankOf(call, true),
  ZCARD: ({ key }) => key.items.length,
  ZCOUNT: (call) => inScores(call).length,
  ZRANGE: range,
  ZREVRANGE: (call) => answer(call, inRanks(call, true)),
  ZRANGEBYSCORE: (call) => answer(call, inScores(call)),
  ZREVRANGEBYSCORE: (call) => answer(call, inScores(call, true)),
  ZADD: add,
  ZINCRBY: (call) => {
    const old = call.key.get(call.one("member"));
    const score = tidy(Number(old ?? 0) + floatOf(call.one("increment")));
    if (score !== old) call.key.put(call.one("member"), score);
    return score;
  },
  ZREM: removeMembers,
  ZREMRANGEBYSCORE: (call) => dropAll(call, inScores(call)),
  ZREMRANGEBYRANK: (call) => dropAll(call, inRanks(call)),
  ZPOPMIN: (call) => pop(call, false),
  ZPOPMAX: (call) => pop(call, true),
  BZPOPMIN: (call) => pop(call, false),
  BZPOPMAX: (call) => pop(call, true),
};
