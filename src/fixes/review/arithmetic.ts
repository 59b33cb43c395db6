/** Only amounts can be added up or taken from each other. A time, a name or a position cannot. */
import { changesOf } from "../../analysis/access/of-resources.js";
import { stepsOf } from "../../analysis/access/of-tables.js";
import { type Design, named, type Operation } from "../../model/design.js";
import type { Expr } from "../../model/sql.js";
import { resourceOf, type Step } from "../../model/steps.js";
import { allExpressions, variablesIn } from "../../sql/walk.js";
import { type OperationChange, originalOf } from "./change.js";

/** The resources whose values the expression is made from. */
function sourcesOf(operation: Operation, value: Expr): string[] {
  const names = new Set(variablesIn(value));
  return stepsOf(operation)
    .toReversed()
    .flatMap((step) => {
      if (step.kind === "let" && names.has(step.name)) for (const name of variablesIn(step.value)) names.add(name);
      const name = step.kind === "get" ? step.name : step.kind === "forEntries" && step.valueName;
      return name && names.has(name) ? (resourceOf(step) ?? []) : [];
    });
}

/** Whether the design counts in it: some step adds to it, or stores a sum made from what it held. */
export function holdsAmounts(design: Design, resource: string): boolean {
  const counts = (operation: Operation, step: Step): boolean => {
    if (step.kind !== "set") return step.kind === "add";
    const values = [
      step.value,
      ...stepsOf(operation).flatMap((each) =>
        each.kind === "let" && variablesIn(step.value).includes(each.name) ? [each.value] : [],
      ),
    ];
    const parts = values.flatMap(allExpressions);
    return (
      sourcesOf(operation, step.value).includes(resource) &&
      parts.some((part) => part.kind === "binary" && (part.op === "+" || part.op === "-")) &&
      !parts.some(({ kind }) => kind === "interval")
    );
  };
  return changesOf(design, resource).some(({ operation, step }) => counts(operation, step));
}

export function countsWhatIsNoAmount(design: Design, change: OperationChange): boolean {
  return stepsOf(change.operation).some(
    (step) =>
      step.kind === "add" &&
      !originalOf(change, step) &&
      sourcesOf(change.operation, step.value).some(
        (name) => named(design.resources, name) && !holdsAmounts(design, name),
      ),
  );
}
