/** What a reader wrote that can never run. It says nothing of flaws, so a reader cannot bend a reading to them. */
import { Lab } from "../explore/lab.js";
import { Budget } from "../explore/search/budget.js";
import { findWitnesses } from "../explore/start/witnesses.js";
import { isWorld, worldOf } from "../explore/start/world.js";
import type { Design, Note, Operation } from "../model/design.js";
import { allSteps, blocksOf, type Step } from "../model/steps.js";
import { printStepLine } from "../write/steps.js";

/** The search is cut short after this many seconds. What it has not reached by then is not listed. */
const TIME_LIMIT = 60;

/** The last test on the way to a step: a block around it, or a `require` before it. */
function guardOf({ steps }: Operation, step: Step): Step | undefined {
  const all = allSteps(steps);
  const encloses = (outer: Step): boolean => blocksOf(outer).some((block) => allSteps(block).includes(step));
  const precedes = (earlier: Step): boolean =>
    all.every((outer) => !blocksOf(outer).flat().includes(earlier) || encloses(outer));
  return all
    .slice(0, all.indexOf(step))
    .findLast((each) => (each.kind === "require" ? precedes(each) : each.kind !== "try" && encloses(each)));
}

export function unreachedIn(design: Design): Note[] {
  const lab = new Lab(design, new Budget({ timeout: TIME_LIMIT }));
  const quoted = (step: Step): string => `\`${printStepLine(step, design.database)}\``;
  const found = [...findWitnesses(lab)];
  const steps = (lab.budget.isLate ? [] : found).flatMap(([operation, { search }]) =>
    [...search.unreached].map((step): Note => {
      const guard = guardOf(operation, step);
      const cause = guard ? `The last test before it is ${quoted(guard)}.` : "It matches no row, or is refused.";
      return { span: step.span, text: `No run of ${operation.name} makes ${quoted(step)} take effect. ${cause}` };
    }),
  );
  const scenarios = design.scenarios.flatMap(({ name, span, given }) => {
    const world = worldOf(lab.machine, given);
    return isWorld(world) ? [] : { span, text: `The scenario "${name}" cannot start: ${world.detail}.` };
  });
  return [...steps, ...scenarios];
}
