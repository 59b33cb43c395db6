import type { BinaryOperator, ColumnExpr, Expr, Value } from "../model/sql.js";

export const NOW: Expr = { kind: "call", name: "now", args: [] };

export const UUID: Expr = { kind: "call", name: "uuid", args: [] };

export function literal(value: Value): Expr {
  return { kind: "literal", value };
}

export function column(name: string, table?: string): ColumnExpr {
  return table === undefined ? { kind: "column", name } : { kind: "column", table, name };
}

export function variable(name: string): Expr {
  return { kind: "variable", name };
}

export function call(name: string, ...args: Expr[]): Expr {
  return { kind: "call", name, args };
}

export function binary(left: Expr, op: BinaryOperator, right: Expr): Expr {
  return { kind: "binary", op, left, right };
}

export function not(operand: Expr): Expr {
  // MySQL has no other way to write IS DISTINCT FROM.
  if (operand.kind === "binary" && operand.op === "is not distinct from") return { ...operand, op: "is distinct from" };
  return { kind: "unary", op: "not", operand };
}

/** The node without its undefined fields, so that equal trees are equal however they were made. */
export function compact<T extends object>(node: T): T {
  const kept: Partial<T> = {};
  for (const key in node) if (node[key] !== undefined) kept[key] = node[key];
  return kept as T;
}

/** A variable as steps write it outside SQL, without its colon. */
export function bare(name: string): Expr {
  return { kind: "variable", name, bare: true };
}
