import type { Step } from "../model/steps.js";
import { variablesIn } from "../sql/walk.js";
import { type StepUse, stepsOf, type Write } from "./statements.js";

export function stepAfter({ operation, step }: StepUse): Step | undefined {
  const steps = stepsOf(operation);
  return steps[steps.indexOf(step) + 1];
}

/** Whether the step after this one looks at its row count. */
export function isRowCountChecked(use: StepUse): boolean {
  const next = stepAfter(use);
  return next !== undefined && "condition" in next && variablesIn(next.condition).includes("rows");
}

/** Whether a transaction is open at the step, going by the order in which the steps are written. */
export function isInTransaction({ operation, step }: StepUse): boolean {
  const steps = stepsOf(operation);
  const edge = steps.slice(0, steps.indexOf(step)).findLast(({ kind }) => kind === "begin" || kind === "commit");
  return edge?.kind === "begin";
}

export function stepsUpTo({ operation, step }: Write): Step[] {
  const steps = stepsOf(operation);
  return steps.slice(0, steps.indexOf(step) + 1);
}
