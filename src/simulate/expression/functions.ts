import type { Dialect, Value } from "../../model/sql.js";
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

/** Functions of their arguments alone. */
export const PURE_FUNCTIONS: ReadonlyMap<string, PureFunction> = new Map<string, PureFunction>([
  ["nullif", ([a = null, b = null]) => (isTrue(OPERATORS["="](a, b)) ? null : a)],
  ["greatest", ofKnown((args) => extreme(args, 1))],
  ["least", ofKnown((args) => extreme(args, -1))],
  ["concat", ofKnown((args) => args.join(""))],
  ["abs", ofNumber(Math.abs)],
  ["floor", ofNumber(Math.floor)],
  ["ceil", ofNumber(Math.ceil)],
  ["mod", ([a = null, b = null]) => OPERATORS["%"](a, b)],
  ["round", (args, dialect) => ofNumber((n) => roundTo(n, numberOf(args[1] ?? 0) ?? 0) ?? Number.NaN)(args, dialect)],
  ["lower", ofText((text) => text.toLowerCase())],
  ["upper", ofText((text) => text.toUpperCase())],
  ["trim", ofText((text) => text.trim())],
  ["length", ofText((text) => [...text].length)],
  // Only used to name a lock, so the text itself serves, and never collides.
  ["hashtext", ([value = null]) => value],
]);
