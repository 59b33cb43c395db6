/** What a reader wrote that can never run. It says nothing of flaws, so a reader cannot bend a reading to them. */
import { unfilledBefore } from "../analysis/unfilled-columns.js";
import { observe } from "../explore/behaviour.js";
import type { UnreachedStep } from "../explore/observed/coverage.js";
import { Lab } from "../explore/prepared-design.js";
import { Budget } from "../explore/search/budget.js";
import { unstartable } from "../explore/start/data/scenario-data.js";
import { findWitnesses } from "../explore/start/find-witnesses.js";
import type { Design, Note } from "../model/design.js";
import type { Problem } from "../model/source.js";
import type { Step } from "../model/steps.js";
import { printStepLine } from "../write/steps.js";

/** A reader waits for the check, so it searches less than an audit. Past the time limit nothing is listed. */
const LIMITS = { maxStates: 2000, timeout: 20 };

/** Most steps are reached by a request alone. Races, faults and scenarios are run only where one is not. */
function unreachedSteps(lab: Lab): readonly UnreachedStep[] {
  const { design, budget } = lab;
  if ([...findWitnesses(lab).values()].every(({ search }) => search.unreached.size === 0)) return [];
  const { unreached } = observe(design, budget);
  return budget.isLate ? [] : unreached;
}

export function unreachedIn(design: Design): Note[] {
  const lab = new Lab(design, new Budget(LIMITS));
  const quoted = (step: Step): string => `\`${printStepLine(step, design.database)}\``;
  return unreachedSteps(lab).map(({ operation, step, guard, isDead }): Note => {
    const unfilled = guard === step ? unfilledBefore(design, operation, step) : undefined;
    if (unfilled) {
      const text = `This insert always fails: ${unfilled.table}.${unfilled.column} has no default, and it gives no value.`;
      return { span: unfilled.insert.span, text };
    }
    const cause = guard === step ? "It matches no row, or is refused." : `None gets past ${quoted(guard)}.`;
    const doubt = isDead ? "" : " A scenario can show the way, if there is one.";
    return { span: step.span, text: `No run of ${operation.name} reaches ${quoted(step)}. ${cause}${doubt}` };
  });
}

export function unstartableIn(design: Design): Problem[] {
  return unstartable(new Lab(design, new Budget(LIMITS)).machine).map(({ scenario: { name, span }, reason }) => ({
    span,
    message: `the scenario "${name}" cannot start: ${reason}`,
    mend: "Give each row its key, its parents, and the `not null` columns that a step reads.",
  }));
}
