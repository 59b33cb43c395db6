import { memoised } from "../../model/collections.js";
import type { Design } from "../../model/design.js";
import type { KeyFamily } from "../../model/redis/keys.js";
import type { Value } from "../../model/sql.js";
import { allSteps } from "../../model/steps.js";
import { isEpochSeconds } from "../../simulate/generated.js";
import type { Cell } from "../../simulate/world.js";

const countersIn = memoised(
  ({ operations }: Design): ReadonlySet<string> =>
    new Set(
      operations
        .flatMap(({ steps }) => allSteps(steps))
        .flatMap((step) => (step.kind === "add" ? step.place.resource : [])),
    ),
);

/** The time in milliseconds, so that one which was generated is known as such. */
function asTime(value: Value): Value {
  return isEpochSeconds(value) ? value * 1000 : value;
}

/**
 * An entry of Redis as outcomes compare it. The elements of a list lose their places, as rows lose their generated keys.
 * Undefined for a counter at zero, which INCR and DECR cannot tell from none.
 */
export function comparedEntry(
  design: Design,
  { type }: KeyFamily,
  cell: Cell,
): Pick<Cell, "key" | "value"> | undefined {
  const { resource, key, value } = cell;
  if (value === 0 && type !== "sorted set" && countersIn(design).has(resource)) return undefined;
  const isFresh = isEpochSeconds(value) && !Number.isInteger(value);
  return { key: (type === "list" ? key.with(-1, value) : key).map(asTime), value: isFresh ? asTime(value) : value };
}
