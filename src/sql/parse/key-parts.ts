import { unique } from "../../model/collections.js";
import type { Key } from "../../model/entity.js";
import type { Expr } from "../../model/sql.js";
import { call, column, literal } from "../build.js";
import { columnsNamedIn, withoutTextCasts } from "../columns.js";
import type { Cursor } from "./cursor.js";
import { concatenation } from "./expression.js";

export function keyParts(cursor: Cursor, isUnique: boolean): Expr[] {
  return cursor.parenthesized(() => cursor.list(() => keyPart(cursor, isUnique)));
}

/** A column or an expression, without its order, collation and operator class. */
export function keyPart(cursor: Cursor, isUnique: boolean): Expr {
  const isCall = cursor.peek(1).key === "(" || cursor.peek(1).key === ".";
  const isPrefix = isCall && cursor.peek(2).kind === "number" && cursor.peek(3).key === ")";
  let part: Expr;
  if (isPrefix) {
    const whole = column(cursor.name("a column"));
    const length = Number(cursor.parenthesized(() => cursor.next().value));
    part = isUnique ? call("left", whole, literal(length)) : whole;
  } else if (cursor.at("(") || isCall) part = withoutTextCasts(concatenation(cursor));
  else part = column(cursor.name("a column"));
  if (cursor.at("->", "->>", "without overlaps")) cursor.unsupported("This part of a key", "List plain columns.");
  if (isUnique && cursor.at("collate") && !/^(c|posix|default|pg_catalog)$/i.test(cursor.peek(1).value))
    cursor.unsupported("A key with a collation of its own", "Give the column the collation.");
  while (!cursor.done && !cursor.at(",", ")", "with")) cursor.skip();
  return part;
}

export function keyOn(parts: readonly Expr[]): Pick<Key, "columns" | "parts"> {
  const columns = unique(parts.flatMap(columnsNamedIn));
  return parts.every(({ kind }) => kind === "column") ? { columns } : { columns, parts };
}
