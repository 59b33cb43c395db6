import type { Expr, Statement } from "../../model/sql.js";
import { Cursor } from "./cursor.js";
import { expression } from "./expression.js";
import { statement } from "./statement.js";

export { attempt, SqlError } from "../error.js";

/** One SELECT, INSERT, UPDATE or DELETE, in either dialect. Throws SqlError. */
export function parseStatement(text: string): Statement {
  const cursor = new Cursor(text);
  const parsed = statement(cursor);
  cursor.finish();
  return parsed;
}

/** Plain names are columns, or bare variables when `outsideSql`. Throws SqlError. */
export function parseExpression(text: string, { outsideSql = false } = {}): Expr {
  const cursor = new Cursor(text);
  cursor.outsideSql = outsideSql;
  const parsed = expression(cursor);
  cursor.finish("Remove it, or put an operator before it.");
  return parsed;
}
