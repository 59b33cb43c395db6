/** A condition that a fix adds to a write makes it skip rows. The request must not go on as if it had not. */
import { isPeriodic } from "../../analysis/resources.js";
import { columnNamesIn, entityOf } from "../../analysis/statements.js";
import { isEffect } from "../../analysis/steps.js";
import { type Design, named } from "../../model/design.js";
import type { Expr } from "../../model/sql.js";
import { allSteps, type Step } from "../../model/steps.js";
import { conjuncts, rowUpdateOf } from "../../sql/walk.js";
import { amountsIn, matchesSeveral, textOf } from "../editing/conditions.js";
import { isSql, loopsAround, stepsAfter, stepsBefore, usesRows } from "../editing/flow.js";
import { insistsOnEveryPass } from "../editing/row-checks.js";
import { transactionsIn } from "../editing/transactions.js";
import { type OperationChange, originalOf } from "./change.js";

function conditionsOf(step: Step | undefined): Expr[] {
  return conjuncts(step?.kind === "sql" ? rowUpdateOf(step.statement)?.where : undefined);
}

function addedConditions(design: Design, change: OperationChange, step: Step): Expr[] {
  const original = originalOf(change, step);
  if (!original || original === step || step.kind !== "sql") return [];
  const known = conditionsOf(original).map(textOf);
  // A row that is marked as deleted was not there to be written before either.
  const mark = entityOf(design, step.statement)?.softDelete;
  return conditionsOf(step).filter(
    (part) => !known.includes(textOf(part)) && columnNamesIn(part).join() !== (mark ?? " "),
  );
}

function stops(check: Step | undefined): boolean {
  return usesRows(check) && allSteps(check ? [check] : []).some(({ kind }) => kind === "require" || kind === "end");
}

/** Whether the request can end well with only some of what it came to take. */
function takesOnlySome(design: Design, { operation }: OperationChange, write: Step): boolean {
  if (isSql(write, "update") && matchesSeveral(design, write.statement)) return true;
  const [check] = stepsAfter(operation.steps, write);
  const [loop] = loopsAround(operation.steps, write);
  if (operation.trigger.kind !== "request" && !loop) return false;
  const isUndone = !loop || transactionsIn(operation.steps).some((held) => held.includes(loop));
  return !stops(check) || !isUndone;
}

function goesOnRegardless(design: Design, { operation }: OperationChange, write: Step): boolean {
  const rest = stepsAfter(operation.steps, write);
  // A consumer's insert may be a record of the message, whatever became of it.
  const restsOnIt = (step: Step): boolean =>
    isEffect(design, step) ||
    step.kind === "add" ||
    (isSql(step, "update") && amountsIn(step.statement).length > 0 && step.statement.set.length === 1) ||
    (isSql(step, "insert") && operation.trigger.kind === "request");
  return !usesRows(rest[0]) && allSteps(rest).some(restsOnIt);
}

/** Whether a new check can turn a request away once a call has taken effect for good. */
export function rejectsTooLate(design: Design, change: OperationChange): boolean {
  const { steps, trigger } = change.operation;
  // Under a key that the fix brings, the request that loses has only repeated the winner's call.
  const isForGood = (step: Step): boolean =>
    step.kind === "call" &&
    originalOf(change, step) === step &&
    ["payment", "write"].includes(named(design.externals, step.external)?.effect ?? "");
  const isNewCheck = (step: Step): boolean => step.kind === "require" && !originalOf(change, step);
  return (
    trigger.kind === "request" &&
    allSteps(steps).some((step) => isNewCheck(step) && stepsBefore(steps, step).some(isForGood))
  );
}

export function skipsUnnoticed(design: Design, change: OperationChange): boolean {
  return allSteps(change.operation.steps).some((step) => {
    const added = addedConditions(design, change, step);
    if (added.length === 0) return false;
    const tested = added.flatMap(columnNamesIn);
    const limitsAmount = isSql(step, "update") && amountsIn(step.statement).some((name) => tested.includes(name));
    const needsAll = limitsAmount || (change.original !== undefined && insistsOnEveryPass(change.original, step));
    return (
      (needsAll && !isPeriodic(change.operation) && takesOnlySome(design, change, step)) ||
      goesOnRegardless(design, change, step)
    );
  });
}
