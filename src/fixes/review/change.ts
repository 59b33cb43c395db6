import { stepsOf } from "../../analysis/access/of-tables.js";
import { type Design, named, type Operation } from "../../model/design.js";
import type { Edit } from "../../model/edit.js";
import { type Step, statementOf } from "../../model/steps.js";

/** An operation as an edit leaves it, and as it was. */
export interface OperationChange {
  readonly operation: Operation;
  /** Undefined for an operation that the edit adds. */
  readonly original?: Operation;
}

export function changesIn(design: Design, { operations = [] }: Edit): OperationChange[] {
  return operations.map((operation) => ({ operation, original: named(design.operations, operation.name) }));
}

function subjectOf(step: Step): string {
  const statement = statementOf(step);
  if (statement) return `${statement.kind} ${statement.kind === "select" ? "" : statement.table}`;
  return step.kind === "call" ? step.external : step.kind;
}

/** The step as the author wrote it. A reworded step keeps its span, which an added one only borrows. */
export function originalOf({ original }: OperationChange, step: Step): Step | undefined {
  const steps = original ? stepsOf(original) : [];
  return steps.includes(step)
    ? step
    : steps.find((old) => old.span === step.span && subjectOf(old) === subjectOf(step));
}
