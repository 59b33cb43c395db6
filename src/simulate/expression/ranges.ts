/** PostgreSQL's ranges. One is a text such as `[1,5)`, whose bounds are numbers, as times are. */
import { UNIT_MILLISECONDS, type Value } from "../../model/sql.js";
import type { boundsOfType } from "../../sql/parse/types.js";
import { numberOf } from "./values.js";

interface Stretch {
  readonly low: number;
  readonly high: number;
  readonly withLow: boolean;
  readonly withHigh: boolean;
}

const EMPTY = "empty";
const WRITTEN = /^([[(])"?([^,"]*)"?,\s*"?([^,"]*)"?([\])])$/;
const STEPS = { integer: 1, date: UNIT_MILLISECONDS.day, decimal: 0, time: 0 };

/** Undefined for a value that is no range. */
export function stretchOf(value: Value): Stretch | undefined {
  const [, opening, from = "", to = "", closing] = (typeof value === "string" && WRITTEN.exec(value)) || [];
  const [low, high] = [from ? numberOf(from) : -Infinity, to && to !== "infinity" ? numberOf(to) : Infinity];
  if (!opening || low === undefined || high === undefined) return undefined;
  return { low, high, withLow: opening === "[", withHigh: closing === "]" };
}

/** Undefined where the bounds are the wrong way round, which the server refuses. */
export function makeRange(
  bounds: NonNullable<ReturnType<typeof boundsOfType>>,
  [from = null, to = null, ends = "[)"]: readonly Value[],
): Value | undefined {
  const step = STEPS[bounds];
  const whole = (bound: number): number => (step && Number.isFinite(bound) ? Math.floor(bound / step) * step : bound);
  let [low, high] = [whole(numberOf(from) ?? -Infinity), whole(numberOf(to) ?? Infinity)];
  let [withLow, withHigh] = [String(ends).startsWith("["), String(ends).endsWith("]")];
  if (low > high) return undefined;
  // Whole numbers and days have one way to write each range.
  if (step) [low, high, withLow, withHigh] = [withLow ? low : low + step, withHigh ? high + step : high, true, false];
  if (low > high || (low === high && !(withLow && withHigh))) return EMPTY;
  const [first, last] = [low, high].map((bound) => (Number.isFinite(bound) ? bound : ""));
  return `${withLow && first !== "" ? "[" : "("}${first},${last}${withHigh && last !== "" ? "]" : ")"}`;
}

/** A single value stands for the range that holds it alone. */
function asStretch(value: Value): Stretch | undefined {
  const point = numberOf(value);
  return point === undefined ? stretchOf(value) : { low: point, high: point, withLow: true, withHigh: true };
}

export function isEmptyRange(value: Value): boolean {
  return value === EMPTY;
}

export function overlaps(left: Value, right: Value): Value {
  if (left === null || right === null) return null;
  const [a, b] = [asStretch(left), asStretch(right)];
  if (!a || !b) return left === right && left !== EMPTY;
  const reaches = (one: Stretch, other: Stretch): boolean =>
    one.high > other.low || (one.high === other.low && one.withHigh && other.withLow);
  return reaches(a, b) && reaches(b, a);
}

export function contains(outer: Value, inner: Value): Value {
  if (outer === null || inner === null) return null;
  const [a, b] = [asStretch(outer), asStretch(inner)];
  if (!a || !b) return inner === EMPTY || outer === inner;
  return (
    (a.low < b.low || (a.low === b.low && (a.withLow || !b.withLow))) &&
    (a.high > b.high || (a.high === b.high && (a.withHigh || !b.withHigh)))
  );
}
