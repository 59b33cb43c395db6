/** The parts of a statement that the application knows before it sends it. */
import type { Assignment, Expr, Insert } from "../model/sql.js";
import { literal } from "./build.js";
import { allExpressions, mapExpr } from "./walk.js";

export function isGiven(expr: Expr): boolean {
  return allExpressions(expr).every((part) => part.kind !== "column" && !("query" in part));
}

export function rowsOf({ columns, values }: Insert): Assignment[][] {
  return values.map((row) => row.map((value, at) => ({ column: columns[at] ?? "", value })));
}

/** The expression with the proposed row's values in place of `excluded`. */
export function withProposed(expr: Expr, row: readonly Assignment[]): Expr {
  return mapExpr(expr, (part) =>
    part.kind === "column" && part.table === "excluded"
      ? (row.find((each) => each.column === part.name)?.value ?? literal(null))
      : part,
  );
}
