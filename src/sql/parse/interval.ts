import { type Expr, type IntervalUnit, UNIT_MILLISECONDS } from "../../model/sql.js";
import { binary, literal } from "../build.js";

const SPELLINGS: readonly (readonly [IntervalUnit, RegExp])[] = [
  ["millisecond", /^(ms|msecs?|milliseconds?)$/],
  ["second", /^(s|secs?|seconds?)$/],
  ["minute", /^(m|mins?|minutes?)$/],
  ["hour", /^(h|hrs?|hours?)$/],
  ["day", /^(d|days?)$/],
  ["week", /^(w|weeks?)$/],
  ["month", /^(mons?|months?)$/],
  ["year", /^(y|yrs?|years?)$/],
];

export function unitNamed(word: string): IntervalUnit | undefined {
  return SPELLINGS.find(([, pattern]) => pattern.test(word.toLowerCase()))?.[0];
}

/** Reads `30 minutes` or `1 day 2 hours`, in the smallest unit that it names. */
export function intervalFromText(text: string): Expr | undefined {
  const words = text.match(/[+-]?\d+(?:\.\d+)?|[a-z]+|\S/gi) ?? [];
  let milliseconds = 0;
  let smallest: IntervalUnit = "year";
  for (let index = 0; index < words.length; index += 2) {
    const amount = Number(words[index]);
    const unit = unitNamed(words[index + 1] ?? "");
    if (!unit || Number.isNaN(amount)) return undefined;
    if (words.length === 2) return { kind: "interval", amount: literal(amount), unit };
    milliseconds += amount * UNIT_MILLISECONDS[unit];
    if (UNIT_MILLISECONDS[unit] < UNIT_MILLISECONDS[smallest]) smallest = unit;
  }
  if (words.length === 0) return undefined;
  return { kind: "interval", amount: literal(milliseconds / UNIT_MILLISECONDS[smallest]), unit: smallest };
}

/** A cast, where `'1 day'::interval` and `(:n || ' days')::interval` are the intervals that they spell. */
export function cast(operand: Expr, type: string): Expr {
  const plain: Expr = { kind: "cast", operand, type: type.toLowerCase() };
  if (plain.type !== "interval") return plain;
  if (operand.kind === "literal") return intervalFromText(String(operand.value)) ?? plain;
  if (operand.kind !== "binary" || operand.op !== "||" || operand.right.kind !== "literal") return plain;
  const unit = unitNamed(String(operand.right.value).trim());
  return unit ? { kind: "interval", amount: operand.left, unit } : plain;
}

/** A product, where `:n * INTERVAL '1 day'` is PostgreSQL's way to write `INTERVAL :n DAY`. */
export function product(left: Expr, right: Expr): Expr {
  const isOneUnit = right.kind === "interval" && right.amount.kind === "literal" && right.amount.value === 1;
  return isOneUnit ? { ...right, amount: left } : binary(left, "*", right);
}
