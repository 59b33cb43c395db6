/** What a reader wrote that can never run. It says nothing of flaws, so a reader cannot bend a reading to them. */
import { unfilledBefore } from "../analysis/unfilled-columns.js";
import { Observer } from "../explore/behaviour.js";
import type { UnreachedStep } from "../explore/observed/coverage.js";
import { Lab } from "../explore/prepared-design.js";
import { Notebook } from "../explore/reuse/known-races.js";
import { Budget, type Limits } from "../explore/search/budget.js";
import { unstartable } from "../explore/start/data/scenario-data.js";
import { findWitnesses } from "../explore/start/find-witnesses.js";
import { uniqueBy } from "../model/collections.js";
import type { Design, Note } from "../model/design.js";
import type { Problem } from "../model/source.js";
import { allSteps, type Step } from "../model/steps.js";
import { printStepLine } from "../write/steps.js";

/** A reader waits for the check, so it searches less than an audit. */
const LIMITS = { maxStates: 2000, timeout: 20 };
const REQUESTS = 2;

export const GAVE_UP = `The search for steps that no run reaches gave up after ${LIMITS.timeout} s, so it lists none. The audit searches further.`;

/** Most steps are reached by a request alone, so races, faults and scenarios come second. Undefined once the time is up. */
function unreachedSteps(lab: Lab): readonly UnreachedStep[] | undefined {
  const found = findWitnesses(lab);
  if ([...found.values()].every(({ search }) => search.unreached.size === 0)) return [];
  const { unreached } = new Observer(lab, found, REQUESTS, { notebook: new Notebook() }).run();
  return lab.budget.isLate ? undefined : unreached;
}

/** A consumer to which nothing is sent says nothing new: the note on the `publish` names the cause. */
function isNeverSent({ operations }: Design, { operation }: UnreachedStep, all: readonly UnreachedStep[]): boolean {
  const { trigger } = operation;
  const sends = operations
    .flatMap(({ steps }) => allSteps(steps))
    .filter((step) => step.kind === "publish" && trigger.kind === "queue" && step.queue === trigger.queue);
  return sends.length > 0 && sends.every((send) => all.some(({ step }) => step === send));
}

function noteOn(design: Design, { operation, step, guard, holds, isDead }: UnreachedStep): Note {
  const quoted = (each: Step): string => `\`${printStepLine(each, design.database)}\``;
  const unfilled = guard === step ? unfilledBefore(design, operation, step) : undefined;
  if (unfilled) {
    const text = `This insert always fails: ${unfilled.table}.${unfilled.column} has no default, and it gives no value.`;
    return { span: unfilled.insert.span, text };
  }
  const own = step.kind === "sql" ? "It matches no row, or is refused." : "No run gets that far.";
  const placed = `${quoted(guard)} on line ${guard.span.line}`;
  const stop = guard.kind === "if" ? `None finds ${placed} ${holds}.` : `None gets past ${placed}.`;
  const doubt = isDead ? "" : " A scenario can show the way, if there is one.";
  return {
    span: step.span,
    text: `No run of ${operation.name} reaches ${quoted(step)}. ${guard === step ? own : stop}${doubt}`,
  };
}

/**
 * The steps that none of these versions of a design reaches. Some answers to what is left open leave a step idle by design.
 * Undefined where the search ran out of time.
 */
export function unreachedIn(versions: readonly Design[], limits: Limits = LIMITS): Note[] | undefined {
  const idle: { design: Design; all: readonly UnreachedStep[] }[] = [];
  for (const design of versions) {
    const all = unreachedSteps(new Lab(design, new Budget(limits)));
    if (!all) return undefined;
    idle.push({ design, all });
  }
  const isAt = (a: Step, b: Step): boolean => a.span.start === b.span.start;
  const isReachedSomewhere = (step: Step): boolean =>
    idle.some(
      ({ design, all }) =>
        !all.some((other) => isAt(other.step, step)) &&
        design.operations.some(({ steps }) => allSteps(steps).some((other) => isAt(other, step))),
    );
  const notes = idle.flatMap(({ design, all }) =>
    all
      .filter((each) => !isReachedSomewhere(each.step) && !isNeverSent(design, each, all))
      .map((each) => noteOn(design, each)),
  );
  return uniqueBy(notes, ({ span, text }) => `${span.start} ${text}`);
}

export function unstartableIn(design: Design): Problem[] {
  return unstartable(new Lab(design, new Budget(LIMITS)).machine).map(({ scenario: { name, span }, reason }) => ({
    span,
    message: `the scenario "${name}" cannot start: ${reason}`,
    mend: "Give each row its key, its parents, its own values in unique columns, and the `not null` columns that a step reads.",
  }));
}
