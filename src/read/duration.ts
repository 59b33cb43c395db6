import { type IntervalUnit, UNIT_MILLISECONDS } from "../model/sql.js";

const UNITS: readonly (readonly [RegExp, IntervalUnit])[] = [
  [/^(ms|msecs?|millis|milliseconds?)$/, "millisecond"],
  [/^(s|secs?|seconds?)$/, "second"],
  [/^(m|mins?|minutes?)$/, "minute"],
  [/^(h|hrs?|hours?)$/, "hour"],
  [/^(d|days?)$/, "day"],
  [/^(w|wks?|weeks?)$/, "week"],
  [/^(mo|months?)$/, "month"],
  [/^(y|yrs?|years?)$/, "year"],
];

/** The milliseconds of `30s`, `5 minutes` or `1h30m`; undefined for anything else, such as a bare number. */
export function parseDuration(text: string): number | undefined {
  const compact = text.toLowerCase().replace(/\s+/g, "");
  const parts = [...compact.matchAll(/(\d{1,15}(?:\.\d{1,9})?)([a-z]+)/gy)];
  let total = 0;
  for (const [, amount, word = ""] of parts) {
    const unit = UNITS.find(([pattern]) => pattern.test(word))?.[1];
    if (!unit) return undefined;
    total += Number(amount) * UNIT_MILLISECONDS[unit];
  }
  return compact && parts.map(([whole]) => whole).join("") === compact ? Math.round(total) : undefined;
}

/** In the largest unit that divides it. */
export function printDuration(milliseconds: number): string {
  const { day, hour, minute, second } = UNIT_MILLISECONDS;
  const units = Object.entries({ d: day, h: hour, m: minute, s: second });
  const [unit, size] = units.find(([, each]) => milliseconds % each === 0) ?? ["ms", 1];
  return `${milliseconds / size}${unit}`;
}
