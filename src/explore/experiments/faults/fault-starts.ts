import { groupBy, uniqueBy } from "../../../model/collections.js";
import type { Step } from "../../../model/steps.js";
import type { Lab } from "../../prepared-design.js";
import type { Found } from "../../start/find-witnesses.js";
import { leadingWitnesses } from "../../start/leading-witnesses.js";
import { stepsDoneIn } from "../../start/step-cover.js";
import { hasPublisher, trailsOf, type Witness } from "../../start/witness.js";
import { trialOf } from "../alone.js";

const MOST_FAULTED = 4;

export interface FaultStarts {
  /** The runs that do some work, the most telling first. */
  readonly leaders: readonly Witness[];
  /** One for each path that does some work. */
  readonly origins: readonly Witness[];
  readonly faulted: readonly Witness[];
  /** For a request that comes twice. */
  readonly repeated: readonly Witness[];
}

/** The runs of an operation that faults are to strike. */
export function faultStartsOf(found: Found): FaultStarts {
  const { lab, operation } = found.search;
  const leaders = leadingWitnesses(found, Number.POSITIVE_INFINITY).filter(
    ({ acts, endsOk }) => acts || (endsOk && lab.acts(operation)),
  );
  // A published message is faulted with the request that it came from.
  const origins = uniqueBy(leaders, ({ path }) => path).filter((witness) => !hasPublisher(witness));
  const faulted = lab.restless.has(operation) ? [] : origins.slice(0, MOST_FAULTED);
  // Where there is enough for only one, a repeat is turned away by chance.
  const roomy = faulted.flatMap(
    ({ path, isBoundary }) => (isBoundary && leaders.find((other) => other.path === path && !other.isBoundary)) || [],
  );
  return { leaders, origins, faulted, repeated: [...faulted, ...roomy] };
}

function stepsSetOff(lab: Lab, witness: Witness): Step[] {
  const trial = trialOf(lab, witness);
  return stepsDoneIn(trailsOf(lab, witness).map((trail) => trial.settled(trail)));
}

/**
 * A run for each step that none of the `struck` runs does, nor the work that they set off. Such a step may lie in a
 * consumer, behind another answer of an external or other data than its publisher's starts have.
 */
export function startsOfOtherSteps(lab: Lab, all: readonly FaultStarts[], struck: readonly Witness[]): Witness[] {
  const paths = groupBy(struck, ({ operation }) => operation);
  const isOther = ({ operation, path, acts }: Witness): boolean =>
    acts && !lab.restless.has(operation) && !paths.get(operation)?.some((other) => other.path === path);
  const others = all.flatMap(({ leaders }) => uniqueBy(leaders.filter(isOther), ({ path }) => path));
  const operations = new Set(others.map(({ operation }) => operation));
  const leadsToOne = ({ operation }: Witness): boolean =>
    lab.scopeOf(operation).operations.some((reached) => operations.has(reached));
  const done = new Set(struck.filter(leadsToOne).flatMap((witness) => stepsSetOff(lab, witness)));
  return others.filter((witness) => {
    const isNew = stepsDoneIn(trailsOf(lab, witness)).some((step) => !done.has(step));
    for (const step of isNew ? stepsSetOff(lab, witness) : []) done.add(step);
    return isNew;
  });
}
