import { uniqueBy } from "../../../model/collections.js";
import type { Found } from "../../start/find-witnesses.js";
import { leadingWitnesses } from "../../start/leading-witnesses.js";
import { hasPublisher, type Witness } from "../../start/witness.js";

const MOST_FAULTED = 4;

interface FaultStarts {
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
  return { origins, faulted, repeated: [...faulted, ...roomy] };
}
