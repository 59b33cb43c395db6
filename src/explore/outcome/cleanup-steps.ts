import { flowOf } from "../../analysis/dataflow/flow.js";
import { partsOf } from "../../analysis/dataflow/slots.js";
import { isConstant } from "../../analysis/dataflow/terms.js";
import { memoised } from "../../model/collections.js";
import type { Design, Operation } from "../../model/design.js";
import { type Step, statementOf } from "../../model/steps.js";
import { inputsOf } from "../../simulate/program/inputs.js";
import { variablesIn } from "../../sql/walk.js";

/** It takes the rows whose time has passed, rests on no earlier step, and decides nothing for a later one. */
function isChore(design: Design, operation: Operation, step: Step, next: Step | undefined): boolean {
  const statement = statementOf(step);
  if (!statement) return false;
  const { tests, assignments, parameters } = flowOf(operation, design);
  const takesLapsed = tests.some(({ step: asker, left, op, right }) => {
    const [earlier, later] = op.startsWith("<") ? [left, right] : [right, left];
    const isStored = earlier.slots.some((slot) => partsOf(slot).kind === "column");
    return asker === step && /^[<>]=?$/.test(op) && isStored && later.traits.includes("now");
  });
  if (!takesLapsed || !inputsOf({ ...operation, steps: [step] }, design).every((name) => parameters.has(name)))
    return false;
  if (step.kind === "forRows") return true;
  if (statement.kind !== "delete" && statement.kind !== "update") return false;
  const isAskedAbout =
    statement.returning.length > 0 ||
    (next !== undefined && "condition" in next && variablesIn(next.condition).includes("rows")) ||
    tests.some(({ left, right }) => [...left.reads, ...right.reads].includes(step));
  return !isAskedAbout && assignments.every((write) => write.step !== step || isConstant(write.term));
}

const choresIn = memoised((design: Design) =>
  memoised((operation: Operation): { readonly chores?: Operation } => {
    const steps = operation.steps.filter((step, at, all) => isChore(design, operation, step, all[at + 1]));
    return steps.length > 0 && operation.trigger.kind === "request" ? { chores: { ...operation, steps } } : {};
  }),
);

/** The steps in which a request clears away what has lapsed, as a sweeper would. Undefined where it has none. */
export function choresOf(design: Design, operation: Operation): Operation | undefined {
  return choresIn(design)(operation).chores;
}
