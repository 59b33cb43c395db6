import type { Entry, Resource } from "../../../model/design.js";
import { hasMembers } from "../../../model/redis/keys.js";
import type { Value } from "../../../model/sql.js";

/**
 * The keys of the items that a request would add to a collection if it were sent again and again: the next places in a
 * list, or members like one that it made up itself. Undefined where it would add the same item each time.
 */
export function furtherKeys(
  { redis }: Resource,
  { key }: Entry,
  earlier: readonly Entry[],
  sent: readonly Value[],
  renewed: (value: Value, index: number) => Value,
): ((index: number) => Value[]) | undefined {
  const member = key.at(-1) ?? null;
  if (!redis || !hasMembers(redis)) return undefined;
  if (redis.type !== "list") return sent.includes(member) ? undefined : (index) => key.with(-1, renewed(member, index));
  const step = earlier.some((other) => Number(other.key.at(-1)) > Number(member)) ? -1 : 1;
  return (index) => key.with(-1, Number(member) + step * index);
}
