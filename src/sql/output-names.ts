import type { Expr, Statement } from "../model/sql.js";
import { itemsOf, labelOf, sameName, sourcesOf } from "./walk.js";

export type ColumnsOf = (table: string) => readonly string[] | undefined;

export const UNNAMED_COLUMN = "?column?";

/** The name that PostgreSQL gives a selected value. */
export function outputName(expr: Expr): string {
  if (expr.kind === "column" || expr.kind === "call") return expr.name;
  if (expr.kind === "cast") return outputName(expr.operand);
  if (expr.kind === "exists" || expr.kind === "case") return expr.kind;
  const [item] = expr.kind === "subquery" ? expr.query.items : [];
  return item?.kind === "value" ? (item.alias ?? outputName(item.expr)) : UNNAMED_COLUMN;
}

/** The names of the columns that a statement returns, in order. `*` gives nothing for a table that is not known. */
export function outputNames(statement: Statement, columnsOf: ColumnsOf): string[] {
  let visible = columnsOf;
  for (const common of statement.with) {
    const outer = visible;
    const names = outputNames(common.statement, outer);
    visible = (table) => (sameName(table, common.name) ? names : outer(table));
  }
  const written = statement.kind === "select" ? [] : [{ from: statement.table, alias: statement.alias }];
  return itemsOf(statement).flatMap((item) => {
    if (item.kind === "value") return [item.alias ?? outputName(item.expr)];
    return [...written, ...sourcesOf(statement)]
      .filter((source) => item.table === undefined || sameName(labelOf(source), item.table))
      .flatMap(({ from }) => (typeof from === "string" ? (visible(from) ?? []) : outputNames(from, visible)));
  });
}
