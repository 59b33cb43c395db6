import type { Value } from "../../model/sql.js";
import { comparePrefix } from "../expression/values.js";

export interface Bound {
  readonly value: Value;
  readonly inclusive: boolean;
}

/** A stretch of an index: equal on its first columns, and perhaps bounded on the next. */
export interface IndexRange {
  readonly prefix: readonly Value[];
  readonly low?: Bound;
  readonly high?: Bound;
}

export function edgeOf(prefix: readonly Value[], bound: Bound | undefined): readonly Value[] {
  return bound ? [...prefix, bound.value] : prefix;
}

/** Whether an index's values are on the inner side of a range's low (1) or high (-1) edge. */
export function isWithin(values: readonly Value[], range: IndexRange, side: 1 | -1): boolean {
  const bound = side === 1 ? range.low : range.high;
  const order = side * comparePrefix(values, edgeOf(range.prefix, bound));
  return order > 0 || (order === 0 && bound?.inclusive !== false);
}
