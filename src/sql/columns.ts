/** The columns that keys, checks and writes name. */
import type { Expr, Statement } from "../model/sql.js";
import { labelOf, mapExpr, sourcesOf, subExpressions } from "./walk.js";

/** Dumps cast varchar to text wherever it is used, which changes no value. */
export function withoutTextCasts(expr: Expr): Expr {
  return mapExpr(expr, (node) =>
    node.kind === "cast" && /^(text|character varying)$/.test(node.type) ? node.operand : node,
  );
}

/** The names of the columns in an expression, without those of its subqueries. */
export function columnsNamedIn(expr: Expr): string[] {
  return subExpressions(expr).flatMap((node) => (node.kind === "column" ? [node.name] : []));
}

/** The columns that a multi-table UPDATE sets in the tables that it joins. */
export function joinedUpdatesOf(statement: Statement): { readonly table: string; readonly column: string }[] {
  return (statement.kind === "update" ? (statement.joinedSet ?? []) : []).flatMap(({ label, column }) => {
    const table = sourcesOf(statement).find((source) => labelOf(source) === label)?.from;
    return typeof table === "string" ? [{ table, column }] : [];
  });
}
