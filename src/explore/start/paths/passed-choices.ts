/**
 * A request may only store or send a choice, such as a flag or a plan, on which another operation later decides. Its own
 * path is the same for every value, so the search for its paths tries only the first.
 */
import { flowOf } from "../../../analysis/dataflow/flow.js";
import type { Row } from "../../../model/sql.js";
import { hasPublisher, type Witness } from "../witness.js";
import type { ParameterDimension } from "./dimensions.js";
import type { PathSearch } from "./path-search.js";

const MOST_VARIANTS = 8;

function isPassedOn({ lab, operation }: PathSearch, { name, role, domain }: ParameterDimension): boolean {
  const own = flowOf(operation, lab.design).parameters.get(name);
  // The solver moves times.
  if (role !== "choice" || domain.kind === "time") return false;
  return domain.slots.some((slot) => slot !== own && lab.usage.testsOf(slot).length > 0);
}

/** The witness's request with other values of such choices, those with the fewest changes first. */
export function withOtherChoices(search: PathSearch, witness: Witness): Witness[] {
  const passed = hasPublisher(witness) ? [] : search.dimensions.parameters.filter((each) => isPassedOn(search, each));
  let changes: Row[] = [{}];
  for (const { name, values } of passed) {
    const others = values(witness.start).filter((value) => value !== witness.params[name]);
    changes = changes
      .concat(changes.flatMap((change) => others.map((value) => ({ ...change, [name]: value }))))
      .sort((a, b) => Object.keys(a).length - Object.keys(b).length)
      .slice(0, 1 + MOST_VARIANTS);
  }
  return changes.slice(1).flatMap((change) => {
    const variant = { ...witness, params: { ...witness.params, ...change } };
    return search.witnessesLike(variant, witness.origin).slice(0, 1);
  });
}
