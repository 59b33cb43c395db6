import { memoised } from "../model/collections.js";
import { type Design, named, type Operation } from "../model/design.js";
import type { Expr } from "../model/sql.js";
import { allSteps, type Step, type Steps } from "../model/steps.js";
import { allExpressions, variablesIn } from "../sql/walk.js";
import { type StepUse, stepsOf, type TableWrite } from "./access/of-tables.js";

export function stepAfter({ operation, step }: StepUse): Step | undefined {
  const steps = stepsOf(operation);
  return steps[steps.indexOf(step) + 1];
}

/** Whether the step after this one looks at its row count. */
export function isRowCountChecked(use: StepUse): boolean {
  const next = stepAfter(use);
  return next !== undefined && "condition" in next && variablesIn(next.condition).includes("rows");
}

/** `rows = 1`, `rows > 0` or `rows >= 1`. */
export function demandsRow(condition: Expr): boolean {
  if (condition.kind !== "binary" || condition.left.kind !== "variable" || condition.right.kind !== "literal")
    return false;
  const test = `${condition.op} ${condition.right.value}`;
  return condition.left.name === "rows" && condition.left.bare === true && ["= 1", "> 0", ">= 1"].includes(test);
}

/** Whether a transaction is open at the step, going by the order in which the steps are written. */
export function isInTransaction({ operation, step }: StepUse): boolean {
  const steps = stepsOf(operation);
  const edge = steps.slice(0, steps.indexOf(step)).findLast(isEdge);
  return edge?.kind === "begin";
}

export function stepsUpTo({ operation, step }: TableWrite): Step[] {
  const steps = stepsOf(operation);
  return steps.slice(0, steps.indexOf(step) + 1);
}

/** A step that opens or closes a transaction. */
export function isEdge({ kind }: Step): boolean {
  return kind === "begin" || kind === "commit";
}

/** A publish, or a call that changes something. */
export function isEffect(design: Design, step: Step): boolean {
  return step.kind === "publish" || (step.kind === "call" && named(design.externals, step.external)?.effect !== "none");
}

function generates(expr: Expr): boolean {
  return allExpressions(expr).some((part) => part.kind === "call" && ["uuid", "now", "random"].includes(part.name));
}

/** Whether the value is made anew each time that the operation runs, so that as a key it matches no earlier attempt. */
export function isMadeAfresh(operation: Operation, value: Expr): boolean {
  const names = variablesIn(value);
  return (
    generates(value) ||
    stepsOf(operation).some((step) => step.kind === "let" && names.includes(step.name) && generates(step.value))
  );
}

const positions = memoised(
  (operation: Operation) => new Map(allSteps(operation.steps).map((step, index) => [step, index])),
);

export function positionOf(operation: Operation, step: Step | undefined): number {
  return (step && positions(operation).get(step)) ?? -1;
}

export function isPayment({ externals }: Design, step: Step): boolean {
  return step.kind === "call" && named(externals, step.external)?.effect === "payment";
}

/** The steps outside every `catch`. */
export function mainSteps(steps: Steps): Step[] {
  const all = allSteps(steps);
  const handlers = all.flatMap((step) => (step.kind === "try" ? step.handlers : []));
  const handled = new Set(handlers.flatMap(({ body }) => allSteps(body)));
  return all.filter((step) => !handled.has(step));
}
