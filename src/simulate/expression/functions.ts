import { type Dialect, UNIT_MILLISECONDS, type Value } from "../../model/sql.js";
import { OPERATORS } from "./operators.js";
import { compareValues, isTrue, numberOf, roundTo, tidy } from "./values.js";

type PureFunction = (args: readonly Value[], dialect: Dialect) => Value;

function ofNumber(calculate: (number: number) => number): PureFunction {
  return ([value = null]) => {
    const number = numberOf(value);
    return number === undefined ? null : tidy(calculate(number));
  };
}

function ofText(calculate: (text: string) => Value): PureFunction {
  return ([value = null]) => (value === null ? null : calculate(String(value)));
}

/** PostgreSQL leaves NULL arguments out; MySQL answers NULL. */
function ofKnown(calculate: (args: readonly Value[]) => Value): PureFunction {
  return (args, dialect) =>
    dialect === "mysql" && args.includes(null) ? null : calculate(args.filter((value) => value !== null));
}

/** The least for -1, the greatest for 1; NULL for no values. */
export function extreme(values: readonly Value[], sign: 1 | -1): Value {
  return values.reduce<Value>(
    (best, value) => (best === null || sign * compareValues(value, best) > 0 ? value : best),
    null,
  );
}

function truncateTime(unit: Value, value: Value): Value {
  const time = numberOf(value);
  if (time === undefined) return null;
  const date = new Date(time);
  const name = String(unit).toLowerCase();
  if (name === "year") return tidy(Date.UTC(date.getUTCFullYear()));
  if (name === "month") return tidy(Date.UTC(date.getUTCFullYear(), date.getUTCMonth()));
  const length = Object.entries(UNIT_MILLISECONDS).find(([known]) => known === name)?.[1];
  // Weeks start on a Monday, and the epoch was a Thursday.
  const shift = name === "week" ? 3 * UNIT_MILLISECONDS.day : 0;
  return length ? Math.floor((time + shift) / length) * length - shift : null;
}

/** Functions of their arguments alone. */
export const PURE_FUNCTIONS: ReadonlyMap<string, PureFunction> = new Map<string, PureFunction>([
  ["nullif", ([a = null, b = null]) => (isTrue(OPERATORS["="](a, b)) ? null : a)],
  ["if", ([condition = null, yes = null, no = null]) => (isTrue(condition) ? yes : no)],
  ["greatest", ofKnown((args) => extreme(args, 1))],
  ["least", ofKnown((args) => extreme(args, -1))],
  ["concat", ofKnown((args) => args.join(""))],
  ["abs", ofNumber(Math.abs)],
  ["sign", ofNumber(Math.sign)],
  ["floor", ofNumber(Math.floor)],
  ["ceil", ofNumber(Math.ceil)],
  ["mod", ([a = null, b = null]) => OPERATORS["%"](a, b)],
  ["round", (args, dialect) => ofNumber((n) => roundTo(n, numberOf(args[1] ?? 0) ?? 0) ?? Number.NaN)(args, dialect)],
  ["lower", ofText((text) => text.toLowerCase())],
  ["upper", ofText((text) => text.toUpperCase())],
  ["trim", ofText((text) => text.trim())],
  ["length", ofText((text) => [...text].length)],
  ["date", ([value = null]) => truncateTime("day", value)],
  ["date_trunc", ([unit = null, value = null]) => truncateTime(unit, value)],
  // Only used to name a lock, so the text itself serves, and never collides.
  ["hashtext", ([value = null]) => value],
]);
