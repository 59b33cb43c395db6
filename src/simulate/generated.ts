import { UNIT_MILLISECONDS, type Value } from "../model/sql.js";

/**
 * Generated values come from ranges of their own, so that they can be told from given ones wherever they are
 * copied: outcomes that differ only in them are equal.
 */

/** The time at which every run starts: 2030-01-01. */
export const START_TIME = 1_893_456_000_000;

const FIRST_SERIAL = 7_000_000_000;
const SERIALS_PER_TABLE = 10_000;
const EARLIEST_TIME = 500_000_000_000;
const TOKEN_PREFIX = "\u0001";

/** The `count`th key that the table at `tableIndex` allocates, from 1. */
export function serialValue(tableIndex: number, count: number): number {
  return FIRST_SERIAL + tableIndex * SERIALS_PER_TABLE + count;
}

/** The inverse of `serialValue`; undefined for any other value. */
export function serialParts(value: Value): { readonly tableIndex: number; readonly count: number } | undefined {
  if (typeof value !== "number" || value < FIRST_SERIAL || value >= FIRST_SERIAL + 1e9) return undefined;
  const offset = value - FIRST_SERIAL;
  return { tableIndex: Math.floor(offset / SERIALS_PER_TABLE), count: offset % SERIALS_PER_TABLE };
}

/** What the `tick`th attempt that asks for `now()` sees. The fraction keeps it fresh while the clock stands still. */
export function freshTime(clock: number, tick: number): number {
  return clock + tick / 1024;
}

/** A uuid or a message id. */
export function freshToken(name: string): string {
  return TOKEN_PREFIX + name;
}

export function isTime(value: Value): value is number {
  return typeof value === "number" && value >= EARLIEST_TIME;
}

/** A time of the run in seconds, as `extract(epoch from now())` gives it. */
export function isEpochSeconds(value: Value): value is number {
  return typeof value === "number" && value >= (START_TIME - UNIT_MILLISECONDS.year) / 1000 && value < FIRST_SERIAL;
}

export function isGenerated(value: Value): boolean {
  if (typeof value === "string") return value.includes(TOKEN_PREFIX);
  return isTime(value) ? !Number.isInteger(value) : serialParts(value) !== undefined;
}

/** Text with each token in it spelled out after `prefix`. */
export function tokenName(text: string, prefix: string): string {
  return text.replaceAll(TOKEN_PREFIX, prefix);
}

export const PAST = START_TIME - 5 * UNIT_MILLISECONDS.year;
