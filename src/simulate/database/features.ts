import { memoised } from "../../model/collections.js";
import type { Design, Operation } from "../../model/design.js";
import type { Expr } from "../../model/sql.js";
import { allSteps, expressionsOfStep, statementOf } from "../../model/steps.js";
import { lockFunction } from "../../sql/functions.js";
import { isMysqlLock } from "../../sql/parse/control.js";
import { allExpressions } from "../../sql/walk.js";

/** What costs states to keep track of, and so is tracked only in a design that uses it. */
export interface Features {
  /** The tables that some step locks as a whole. */
  readonly lockedTables: ReadonlySet<string>;
  /** Some lock outlives its transaction. */
  readonly connectionLocks: boolean;
  readonly insertIds: boolean;
}

const callsIn = memoised((operation: Operation): string[] =>
  allSteps(operation.steps)
    .flatMap((step) => [statementOf(step) ?? [], expressionsOfStep(step)].flat())
    .flatMap(allExpressions)
    .flatMap((expr: Expr) => (expr.kind === "call" ? expr.name : [])),
);

export const featuresOf = memoised((operations: Design["operations"]): Features => {
  const locks = operations
    .flatMap(({ steps }) => allSteps(steps))
    .flatMap((step) => (step.kind === "control" && step.control.kind === "lock tables" ? step.control.locks : []));
  const calls = operations.flatMap(callsIn);
  return {
    lockedTables: new Set(locks.map(({ table }) => table)),
    connectionLocks: locks.some(isMysqlLock) || calls.some((name) => lockFunction(name)?.session),
    insertIds: calls.includes("last_insert_id"),
  };
});
