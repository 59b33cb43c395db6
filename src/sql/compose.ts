/** Whole statements and conditions, for edits that add steps to a design. */
import {
  type Assignment,
  type Delete,
  type Expr,
  type Insert,
  OPPOSITES,
  type Select,
  type Update,
} from "../model/sql.js";
import { binary, column, literal, not } from "./build.js";

export function equals(left: Expr, right: Expr): Expr {
  return binary(left, "=", right);
}

export function isNull(operand: Expr): Expr {
  return { kind: "isNull", operand, negated: false };
}

export function isNotNull(operand: Expr): Expr {
  return { kind: "isNull", operand, negated: true };
}

/** The last statement's row count. */
export const ROWS: Expr = { kind: "variable", name: "rows", bare: true };

export function selectFrom(table: string, values: readonly Expr[], where?: Expr): Select {
  const items = values.map((expr) => ({ kind: "value", expr }) as const);
  const from = [{ from: table, join: "inner" } as const];
  return { kind: "select", with: [], distinct: false, items, from, where, groupBy: [], orderBy: [] };
}

export function existsIn(table: string, where: Expr | undefined): Expr {
  return { kind: "exists", query: selectFrom(table, [literal(1)], where) };
}

export function insertInto(table: string, row: readonly Assignment[]): Insert {
  const columns = row.map(({ column }) => column);
  return { kind: "insert", with: [], table, columns, values: [row.map(({ value }) => value)], returning: [] };
}

export function updateOf(table: string, set: readonly Assignment[], where: Expr | undefined): Update {
  return { kind: "update", with: [], table, set, from: [], where, orderBy: [], returning: [] };
}

export function deleteFrom(table: string, where: Expr | undefined): Delete {
  return { kind: "delete", with: [], table, from: [], where, orderBy: [], returning: [] };
}

export function negated(condition: Expr): Expr {
  if (condition.kind === "unary" && condition.op === "not") return condition.operand;
  if ("negated" in condition) return { ...condition, negated: !condition.negated };
  const op = condition.kind === "binary" && OPPOSITES[condition.op];
  return op ? { ...condition, op } : not(condition);
}

export function isIn(field: string, states: readonly string[]): Expr {
  const list = states.map(literal);
  return list.length === 1 && list[0]
    ? equals(column(field), list[0])
    : { kind: "in", operand: column(field), list, negated: false };
}
