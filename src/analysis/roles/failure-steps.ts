import type { Operation } from "../../model/design.js";
import { allSteps, type Step } from "../../model/steps.js";

/** Whether the step is in a `catch`, or in a branch that turns the caller away. */
export function isOnFailurePath({ steps }: Operation, step: Step | undefined): boolean {
  const turnsAway = (block: readonly Step[]): boolean =>
    block.some((other) => other.kind === "end" && other.ending !== "ok");
  const blocks = allSteps(steps).flatMap((outer) => {
    if (outer.kind === "try") return outer.handlers.map(({ body }) => body);
    return outer.kind === "if" ? [outer.body, outer.otherwise].filter(turnsAway) : [];
  });
  return step !== undefined && blocks.some((block) => allSteps(block).includes(step));
}
