import type { Dialect, Value } from "../../model/sql.js";
import { isTime } from "../generated.js";

const NUMERAL = /^\s*[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?\s*$/i;
const ISO_TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)\s*(Z|[-+]\d\d(?::?\d\d)?)?)?$/i;
const TRUTH_WORDS = new Map([
  ["true", true],
  ["t", true],
  ["false", false],
  ["f", false],
]);

/** A time with no zone is in UTC. */
function parseTime(text: string): number | undefined {
  const [, day, clock = "00:00", zone = "Z"] = ISO_TIME.exec(text) ?? [];
  if (!day) return undefined;
  const time = Date.parse(`${day}T${clock}${zone.length === 3 ? `${zone}:00` : zone}`);
  return Number.isNaN(time) ? undefined : time;
}

/** The number that a value stands for: a boolean is 1 or 0, and text may spell a number or a time. */
export function numberOf(value: Value): number | undefined {
  if (typeof value === "number") return value;
  if (typeof value === "boolean") return value ? 1 : 0;
  if (value === null) return undefined;
  return NUMERAL.test(value) ? Number(value) : parseTime(value);
}

/** Undefined for NULL and for text that spells neither. */
export function booleanOf(value: Value): boolean | undefined {
  if (typeof value === "boolean") return value;
  const number = numberOf(value);
  if (number !== undefined) return number !== 0;
  return typeof value === "string" ? TRUTH_WORDS.get(value.toLowerCase()) : undefined;
}

/** Whether a condition holds. NULL does not. */
export function isTrue(value: Value): boolean {
  return value === true || (value !== false && value !== null && booleanOf(value) === true);
}

/** Negative, zero or positive. NULL equals NULL and sorts first; numbers sort before text that spells none. */
export function compareValues(a: Value, b: Value): number {
  if (a === b) return 0;
  if (a === null) return -1;
  if (b === null) return 1;
  if (typeof a === "string" && typeof b === "string") return a < b ? -1 : 1;
  const left = numberOf(typeof b === "boolean" && typeof a === "string" ? (booleanOf(a) ?? a) : a);
  const right = numberOf(typeof a === "boolean" && typeof b === "string" ? (booleanOf(b) ?? b) : b);
  if (left === undefined) return 1;
  return right === undefined ? -1 : Math.sign(left - right);
}

/** Compares as many leading values as `prefix` has. */
export function comparePrefix(values: readonly Value[], prefix: readonly Value[]): number {
  for (let index = 0; index < prefix.length; index++) {
    const order = compareValues(values[index] ?? null, prefix[index] ?? null);
    if (order !== 0) return order;
  }
  return 0;
}

/** Equal for lists of equal values. */
export function keyOfValues(values: readonly Value[]): string {
  return JSON.stringify(values.map((value) => (typeof value === "boolean" ? Number(value) : value)));
}

/** Drops the noise of binary fractions, so that 0.1 + 0.2 is 0.3 as it is in a decimal column. */
export function tidy(number: number): number | null {
  if (!Number.isFinite(number)) return null;
  const exact: boolean = Number.isInteger(number) || Boolean(isTime(number));
  return exact ? number + 0 : Number(number.toPrecision(15));
}

/** Halves go away from zero. A time keeps its fraction, which marks it as generated. */
export function roundTo(number: number, places: number): number | null {
  if (isTime(number)) return number;
  const scale = 10 ** places;
  return tidy((Math.sign(number) * Math.round(tidy(Math.abs(number) * scale) ?? 0)) / scale);
}

/** What is left of a text where case does not count. MySQL's default collation also leaves out accents. */
export function folded(value: Value, dialect: Dialect): Value {
  if (typeof value !== "string") return value;
  const lower = value.toLowerCase();
  return dialect === "mysql" && /[\u00c0-\u024f]/.test(lower) ? lower.normalize("NFD").replace(/\p{M}/gu, "") : lower;
}
