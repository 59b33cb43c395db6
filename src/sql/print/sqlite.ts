/** SQLite's own spellings of times and ids. It has no `now()`, no INTERVAL and no type for a date. */
import { type Expr, type IntervalUnit, UNIT_MILLISECONDS } from "../../model/sql.js";
import { binary, literal } from "../build.js";

type Print = (expr: Expr) => string;

const STAND_INS: Readonly<Partial<Record<IntervalUnit, IntervalUnit>>> = { week: "day", millisecond: "second" };

function modifier(sign: string, { amount, unit: written }: Extract<Expr, { kind: "interval" }>): Expr {
  const unit = STAND_INS[written] ?? written;
  const factor = UNIT_MILLISECONDS[written] / UNIT_MILLISECONDS[unit];
  if (amount.kind === "literal" && typeof amount.value === "number") {
    const count = amount.value * factor * (sign === "-" ? -1 : 1);
    return literal(`${count < 0 ? "" : "+"}${count} ${unit}${Math.abs(count) === 1 ? "" : "s"}`);
  }
  const count = factor === 1 ? amount : binary(amount, "*", literal(factor));
  return binary(binary(literal(sign), "||", count), "||", literal(` ${unit}s`));
}

function isNow(expr: Expr): boolean {
  return expr.kind === "call" && expr.name === "now";
}

/** What `datetime()` takes: a time, and then each shift of it. */
function timeArguments(expr: Expr): Expr[] {
  if (isNow(expr)) return [literal("now")];
  if (expr.kind !== "binary" || (expr.op !== "+" && expr.op !== "-")) return [expr];
  if (expr.right.kind === "interval") return [...timeArguments(expr.left), modifier(expr.op, expr.right)];
  return expr.left.kind === "interval" && expr.op === "+" ? timeArguments(binary(expr.right, "+", expr.left)) : [expr];
}

/** Undefined where the usual spelling serves. */
export function inSqlite(expr: Expr, print: Print): string | undefined {
  const ofTime = (name: string, time: Expr): string => `${name}(${timeArguments(time).map(print).join(", ")})`;
  if (expr.kind === "cast" && expr.type === "date") return ofTime("date", expr.operand);
  if (expr.kind === "call" && expr.name === "uuid") return "hex(randomblob(16))";
  if (expr.kind === "call" && expr.name === "unix_timestamp")
    return ofTime("unixepoch", expr.args[0] ?? literal("now"));
  return isNow(expr) || timeArguments(expr).length > 1 ? ofTime("datetime", expr) : undefined;
}
