import type { Expr, Select } from "../../../model/sql.js";
import type { Step } from "../../../model/steps.js";
import { binary, column, literal, variable } from "../../../sql/build.js";
import { ROWS, selectFrom } from "../../../sql/compose.js";
import { andAll } from "../../../sql/walk.js";
import { writesRows } from "../../../sql/writes.js";
import type { KnownTable } from "./schema.js";

export const ANY_ROW = binary(ROWS, ">", literal(0));
export const NO_ROW = binary(ROWS, "=", literal(0));
export const FOR_UPDATE = { strength: "update", wait: "wait", of: [] } as const;

export function equalities(values: ReadonlyMap<string, Expr>): Expr | undefined {
  return andAll([...values].map(([name, value]) => binary(column(name), "=", value)));
}

/** The query whose answer a cache holds under `:key`. */
export function mirrorQuery(table: KnownTable, name: string, keys: Iterable<string>): Select {
  const where = equalities(new Map([...keys].map((key) => [key, variable("key")])));
  return selectFrom(table.name, [column(name)], where);
}

/** Whether a step leaves a trace outside its request. */
export function isEffect(step: Step): boolean {
  return writesRows(step) || ["set", "add", "remove", "publish", "call"].includes(step.kind);
}

/** The parts, names and values in a tree of steps, without the prose that they come from. */
export function namesUsedBy(node: unknown): string[] {
  if (typeof node !== "object" || node === null) return [String(node)];
  const parts = Object.entries(node).filter(([key]) => !["span", "prose", "text", "reason", "kind"].includes(key));
  return parts.flatMap(([key, value]) => (value ? [key, ...namesUsedBy(value)] : []));
}
