/** The statement that takes back a write which has been committed. */
import { boundColumns, entityOf, hasColumns, pinsOf } from "../../analysis/statements.js";
import type { Design } from "../../model/design.js";
import { primaryKeyOf } from "../../model/entity.js";
import type { Assignment, Expr } from "../../model/sql.js";
import type { Step } from "../../model/steps.js";
import { binary, column, variable } from "../../sql/build.js";
import { deleteFrom, equals, updateOf } from "../../sql/compose.js";
import { andAll } from "../../sql/walk.js";
import { deltaOf } from "./conditions.js";
import { isSql, type SqlStep } from "./flow.js";
import { sqlStep } from "./steps.js";

/** The conditions that name the one row which was written. Empty where the write does not give its whole key. */
function rowOf(design: Design, write: SqlStep<"update" | "insert">): Expr[] {
  const entity = entityOf(design, write.statement);
  const returned = [...boundColumns(write)].map(([name, own]) => [own.name, variable(name)] as const);
  const known = new Map([...pinsOf(write.statement), ...returned]);
  const parts = (entity ? primaryKeyOf(entity) : []).map((name) => {
    const value = known.get(name);
    return value && value.kind !== "call" ? equals(column(name), value) : undefined;
  });
  return parts.every((part) => part !== undefined) ? parts : [];
}

/** Undefined where the write does not say which row it changed, or what was there before. */
export function undoOf(design: Design, write: Step): Step | undefined {
  if (!isSql(write, "update") && !isSql(write, "insert")) return undefined;
  const { statement, span } = write;
  const row = rowOf(design, write);
  if (row.length === 0) return undefined;
  if (statement.kind === "insert")
    return statement.onConflict ? undefined : sqlStep(deleteFrom(statement.table, andAll(row)), span);
  const earlier = statement.set.flatMap(({ column: name, value }): Assignment[] => {
    const delta = deltaOf(name, value);
    const reversed =
      delta && !hasColumns(delta.amount) && binary(column(name), delta.op === "+" ? "-" : "+", delta.amount);
    const was = reversed || pinsOf(statement).get(name);
    return was ? [{ column: name, value: was }] : [];
  });
  const held = statement.set
    .filter(({ value }) => value.kind === "literal" && value.value !== null)
    .map((each) => equals(column(each.column), each.value));
  return earlier.length === statement.set.length
    ? sqlStep(updateOf(statement.table, earlier, andAll([...row, ...held])), span)
    : undefined;
}
