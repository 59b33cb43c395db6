import type { BinaryOperator, Value } from "../../model/sql.js";
import { contains, overlaps } from "./ranges.js";
import { compareValues, isTrue, numberOf, tidy } from "./values.js";

type Operator = (left: Value, right: Value) => Value;

export function isOrderingOperator(op: string): op is "<" | "<=" | ">" | ">=" {
  return op === "<" || op === "<=" || op === ">" || op === ">=";
}

export function isArithmeticOperator(op: string): boolean {
  return ["+", "-", "*", "/", "%"].includes(op);
}

function comparison(holds: (order: number) => boolean): Operator {
  return (left, right) => (left === null || right === null ? null : holds(compareValues(left, right)));
}

/** NULL where an operand is no number. */
export function arithmetic(calculate: (left: number, right: number) => number): Operator {
  return (left, right) => {
    const a = numberOf(left);
    const b = numberOf(right);
    return a === undefined || b === undefined ? null : tidy(calculate(a, b));
  };
}

/** Matches without a regular expression, whose backtracking a pattern of many `%` would blow up. */
function isLike(text: string, pattern: string): boolean {
  const letters = [...text];
  let reached = [true, ...letters.map(() => false)];
  for (const [token] of pattern.matchAll(/\\?./gsu)) {
    const first = reached.indexOf(true);
    if (first < 0) return false;
    const letter = token.replace(/^\\(?=.)/s, "");
    reached = reached.map((_, at, before) =>
      token === "%" ? at >= first : before[at - 1] === true && (token === "_" || letters[at - 1] === letter),
    );
  }
  return reached.at(-1) === true;
}

function textual(calculate: (left: string, right: string) => Value): Operator {
  return (left, right) => (left === null || right === null ? null : calculate(String(left), String(right)));
}

export function isFalse(value: Value): boolean {
  return value !== null && !isTrue(value);
}

export function not(value: Value): Value {
  return value === null ? null : !isTrue(value);
}

function unlessNull(left: Value, right: Value, result: boolean): Value {
  return left === null || right === null ? null : result;
}

export const OPERATORS: Readonly<Record<BinaryOperator, Operator>> = {
  "=": comparison((order) => order === 0),
  "<>": comparison((order) => order !== 0),
  "<": comparison((order) => order < 0),
  "<=": comparison((order) => order <= 0),
  ">": comparison((order) => order > 0),
  ">=": comparison((order) => order >= 0),
  and: (left, right) => (isFalse(left) || isFalse(right) ? false : unlessNull(left, right, true)),
  or: (left, right) => (isTrue(left) || isTrue(right) ? true : unlessNull(left, right, false)),
  "+": arithmetic((left, right) => left + right),
  "-": arithmetic((left, right) => left - right),
  "*": arithmetic((left, right) => left * right),
  "/": arithmetic((left, right) => left / right),
  "%": arithmetic((left, right) => left % right),
  "||": textual((left, right) => left + right),
  "&&": overlaps,
  "@>": contains,
  like: textual(isLike),
  ilike: textual((text, pattern) => isLike(text.toLowerCase(), pattern.toLowerCase())),
  "is distinct from": (left, right) => compareValues(left, right) !== 0,
  "is not distinct from": (left, right) => compareValues(left, right) === 0,
};

/** Compares two rows of values, as `(a, b) < (1, 2)` does. */
export function compareRows(op: BinaryOperator, left: readonly Value[], right: readonly Value[]): Value {
  if (op === "<>") return not(compareRows("=", left, right));
  if (op === "=") {
    return left.reduce<Value>((all, value, at) => OPERATORS.and(all, OPERATORS["="](value, right[at] ?? null)), true);
  }
  const nullsDecide = !op.endsWith("distinct from");
  const at = left.findIndex(
    (value, index) => (nullsDecide && value === null) || compareValues(value, right[index] ?? null) !== 0,
  );
  return OPERATORS[op](left.at(at) ?? null, right.at(at) ?? null);
}

/** `IN`: NULL when no row is equal and one might be. */
export function isAmong(row: readonly Value[], rows: readonly (readonly Value[])[]): Value {
  return rows.reduce<Value>((found, other) => OPERATORS.or(found, compareRows("=", row, other)), false);
}
