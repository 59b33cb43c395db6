import type { Assignment, Delete, Expr, Select, SelectItem, Update } from "../../model/sql.js";
import type { Step } from "../../model/steps.js";
import { bare, binary, column, compact, literal, variable } from "../../sql/build.js";
import { andAll } from "../../sql/walk.js";
import type { Table } from "./schema.js";

export const ROWS = bare("rows");
export const ANY_ROW = binary(ROWS, ">", literal(0));
export const NO_ROW = binary(ROWS, "=", literal(0));
export const FOR_UPDATE = { strength: "update", wait: "wait", of: [] } as const;

export function equalities(values: ReadonlyMap<string, Expr>): Expr | undefined {
  return andAll([...values].map(([name, value]) => binary(column(name), "=", value)));
}

export function selectFrom(table: Table, items: readonly SelectItem[], where: Expr | undefined): Select {
  const from = [{ from: table.name, join: "inner" as const }];
  return compact({ kind: "select", with: [], distinct: false, items, from, where, groupBy: [], orderBy: [] });
}

export function updateOf(table: Table, set: readonly Assignment[], where: Expr | undefined): Update {
  return compact({ kind: "update", with: [], table: table.name, set, from: [], where, orderBy: [], returning: [] });
}

export function deleteFrom(table: Table, where: Expr | undefined): Delete {
  return compact({ kind: "delete", with: [], table: table.name, from: [], where, orderBy: [], returning: [] });
}

export function isOneOf(operand: Expr, values: readonly string[]): Expr | undefined {
  const [first, ...others] = values.map(literal);
  if (!first) return undefined;
  return others.length > 0
    ? { kind: "in", operand, list: [first, ...others], negated: false }
    : binary(operand, "=", first);
}

/** The query whose answer a cache holds under `:key`. */
export function mirrorQuery(table: Table, name: string, keys: Iterable<string>): Select {
  const where = equalities(new Map([...keys].map((key) => [key, variable("key")])));
  return selectFrom(table, [{ kind: "value", expr: column(name) }], where);
}

export const isWrite = (step: Step): boolean => step.kind === "sql" && step.statement.kind !== "select";

/** Whether a step leaves a trace outside its request. */
export function isEffect(step: Step): boolean {
  return isWrite(step) || ["set", "add", "remove", "publish", "call"].includes(step.kind);
}
