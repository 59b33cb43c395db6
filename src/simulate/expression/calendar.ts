/** Times are in UTC. */
import { type IntervalUnit, UNIT_MILLISECONDS } from "../../model/sql.js";

const { day: DAY } = UNIT_MILLISECONDS;
const MONTHS_IN: Readonly<Record<string, number>> = { month: 1, quarter: 3, year: 12 };

export function truncated(unit: string, time: number): number {
  const date = new Date(time);
  const months = MONTHS_IN[unit];
  if (months) return Date.UTC(date.getUTCFullYear(), date.getUTCMonth() - (date.getUTCMonth() % months));
  if (unit === "week") return truncated("day", time) - ((date.getUTCDay() + 6) % 7) * DAY;
  const length = UNIT_MILLISECONDS[unit as IntervalUnit];
  return Math.floor(time / length) * length;
}

export function fieldOf(field: string, time: number): number {
  const date = new Date(time);
  const fields: Readonly<Record<string, number>> = {
    epoch: time / 1000,
    second: date.getUTCSeconds(),
    minute: date.getUTCMinutes(),
    hour: date.getUTCHours(),
    day: date.getUTCDate(),
    dow: date.getUTCDay(),
    isodow: date.getUTCDay() || 7,
    month: date.getUTCMonth() + 1,
    quarter: Math.floor(date.getUTCMonth() / 3) + 1,
    year: date.getUTCFullYear(),
  };
  return fields[field] ?? Number.NaN;
}

/** The whole units from one time to another. */
export function unitsBetween(unit: string, from: number, to: number): number {
  const months = MONTHS_IN[unit];
  if (!months) return Math.trunc((to - from) / UNIT_MILLISECONDS[unit as IntervalUnit]);
  if (to < from) return -unitsBetween(unit, to, from);
  const monthOf = (time: number): number => fieldOf("year", time) * 12 + fieldOf("month", time);
  const isShort = to - truncated("month", to) < from - truncated("month", from);
  return Math.trunc((monthOf(to) - monthOf(from) - Number(isShort)) / months);
}
