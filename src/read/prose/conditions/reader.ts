import { type Expr, OPPOSITES } from "../../../model/sql.js";
import { not } from "../../../sql/build.js";
import { splitAt } from "../language/sentence.js";
import { ROWS } from "../statements.js";
import type { Field } from "../steps/fields.js";
import type { Reading } from "../steps/reading.js";
import { rowOf } from "../steps/row.js";

/** Gives the test that one kind of condition stands for; nothing for a condition of another kind. */
export type Reader = (reading: Reading, text: string) => Expr | undefined;

export const NEGATION = /\b(?:not|no|never|cannot)\b|n['’]t\b|^!/i;

export function negate(expr: Expr): Expr {
  if (expr.kind === "unary" && expr.op === "not") return expr.operand;
  if (expr.kind === "isNull" || expr.kind === "in") return { ...expr, negated: !expr.negated };
  const op = expr.kind === "binary" && OPPOSITES[expr.op];
  if (!op) return not(expr);
  if (expr.left === ROWS && expr.right.kind === "literal" && expr.right.value === 0)
    return { ...expr, op: expr.op === "=" ? ">" : "=" };
  return { ...expr, op };
}

export function unless(negated: boolean, expr: Expr): Expr {
  return negated ? negate(expr) : expr;
}

export function currentValue(reading: Reading, { table, name }: Field): Expr {
  return rowOf(reading, table).value(name);
}

/** The parts of a condition that AND joins. */
export function partsOf(text: string): string[] {
  // "For this `a` and `b`" lists columns.
  const startsTest = (rest: string): boolean => !/^`\w+`$/.test(rest) || !/\s(?:for|with|by)\s/.test(text);
  return splitAt(text.trim().replace(/^\((.*)\)$|[?:.]$/, "$1"), /,?\s+(?:and|&&?|but)\s+/gi, startsTest);
}
