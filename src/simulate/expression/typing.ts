/** What the types of an expression's columns decide, whatever values they hold. */
import { type Column, ignoresCase, isUnsigned } from "../../model/entity.js";
import type { ColumnExpr, Dialect, Expr } from "../../model/sql.js";
import { kindOfType } from "../../sql/parse/types.js";
import { childrenOf } from "../../sql/walk.js";

export interface Typing {
  readonly dialect: Dialect;
  /** Absent for a step's own expression, which no database works out. */
  columnOf?(column: ColumnExpr): Column | undefined;
}

/** Whether it is decimal, even while it holds a whole number. */
export function isDecimal(expr: Expr, typing: Typing): boolean {
  const any = (parts: readonly Expr[]): boolean => parts.some((part) => isDecimal(part, typing));
  switch (expr.kind) {
    case "column":
      return typing.columnOf?.(expr)?.kind === "decimal";
    case "literal":
      return typeof expr.value === "number" && !Number.isInteger(expr.value);
    case "cast":
      return kindOfType(expr.type) === "decimal";
    case "unary":
    case "binary":
      return any(childrenOf(expr));
    case "case":
      return any(expr.branches.map((branch) => branch.result));
    case "call":
      return ["avg", "date_part", "power", "sqrt"].includes(expr.name) || (expr.name !== "count" && any(expr.args));
    default:
      return false;
  }
}

/** In MySQL, whole-number arithmetic on an unsigned value is unsigned too, and may not go below zero on its way. */
export function staysUnsigned(expr: Expr, typing: Typing): boolean {
  if (typing.dialect !== "mysql") return false;
  if (expr.kind === "cast") return isUnsigned(expr);
  if (expr.kind === "column") {
    const column = typing.columnOf?.(expr);
    return column?.kind === "integer" && isUnsigned(column);
  }
  if (expr.kind !== "binary" || !["+", "-", "*"].includes(expr.op) || isDecimal(expr, typing)) return false;
  return staysUnsigned(expr.left, typing) || staysUnsigned(expr.right, typing);
}

/** What each column that a value comes from says about case. PostgreSQL's functions and casts give plain text. */
function votesOf(expr: Expr, typing: Typing): boolean[] {
  if (expr.kind === "column") {
    const column = typing.columnOf?.(expr);
    return column ? [ignoresCase(column, typing.dialect)] : [];
  }
  if (expr.kind === "cast" && /citext/.test(expr.type)) return [true];
  if (typing.dialect === "postgres" && !(expr.kind === "call" && expr.name === "coalesce")) return [];
  const parts = expr.kind === "case" ? expr.branches.map(({ result }) => result) : childrenOf(expr);
  return parts.flatMap((part) => votesOf(part, typing));
}

/** Whether case is ignored where these values meet. One column that heeds it decides. */
export function meetWithoutCase(exprs: readonly Expr[], typing: Typing): boolean {
  const votes = exprs.flatMap((expr) => votesOf(expr, typing));
  return votes.length > 0 ? votes.every(Boolean) : typing.dialect === "mysql" && typing.columnOf !== undefined;
}
