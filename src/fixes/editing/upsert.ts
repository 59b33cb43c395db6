/** Changes the half of an upsert that updates a row which is there already. */
import type { Assignment, Dialect, Expr, Insert, OnConflict } from "../../model/sql.js";
import type { Step } from "../../model/steps.js";
import { binary, column, literal } from "../../sql/build.js";
import { equals, ROWS } from "../../sql/compose.js";
import { allExpressions, andAll, mapExpr } from "../../sql/walk.js";
import { isSql, type SqlStep } from "./flow.js";

export type UpsertStep = SqlStep<"insert"> & {
  readonly statement: { readonly onConflict: OnConflict & { readonly set: readonly Assignment[] } };
};

export function isUpsert(step: Step | undefined): step is UpsertStep {
  return isSql(step, "insert") && step.statement.onConflict?.set !== undefined;
}

/** PostgreSQL must be told that a column is the stored row's, and not the proposed one's. */
export function ofStoredRow(expr: Expr, { table, alias }: Insert, dialect: Dialect): Expr {
  if (dialect === "mysql") return expr;
  return mapExpr(expr, (part) => (part.kind === "column" && !part.table ? column(part.name, alias ?? table) : part));
}

export function withConflict(step: UpsertStep, change: Partial<OnConflict>): UpsertStep {
  const { onConflict } = step.statement;
  return {
    ...step,
    statement: { ...step.statement, onConflict: { ...onConflict, ...change, set: change.set ?? onConflict.set } },
  };
}

/** MySQL has no WHERE here, so each column keeps its value. It assigns from left to right: what is tested comes last. */
function onlyIf(guard: Expr, set: readonly Assignment[]): Assignment[] {
  const tested = allExpressions(guard).flatMap((part) => (part.kind === "column" && !part.table ? [part.name] : []));
  return set
    .toSorted((a, b) => Number(tested.includes(a.column)) - Number(tested.includes(b.column)))
    .map(({ column: name, value }) => ({
      column: name,
      value: { kind: "case", branches: [{ when: guard, result: value }], otherwise: column(name) },
    }));
}

/** The upsert, leaving a stored row alone unless it meets the guard. */
export function guardedUpsert(step: UpsertStep, guard: Expr, dialect: Dialect): UpsertStep {
  const { set, where } = step.statement.onConflict;
  return dialect === "mysql"
    ? withConflict(step, { set: onlyIf(guard, set) })
    : withConflict(step, { where: andAll([where, ofStoredRow(guard, step.statement, dialect)]) });
}

/** That an upsert wrote its row. MySQL counts an updated row as two. */
export function changedARow(dialect: Dialect): Expr {
  return dialect === "mysql" ? binary(ROWS, ">", literal(0)) : equals(ROWS, literal(1));
}
