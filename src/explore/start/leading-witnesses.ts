import { uniqueBy } from "../../model/collections.js";
import { sizeOf } from "./data/data.js";
import type { Found } from "./find-witnesses.js";
import { probe } from "./paths/single-run.js";
import { stepsDoneIn, withEveryStep } from "./step-cover.js";
import { meritOf, type Witness } from "./witness.js";

export const MOST_BASES = 6;

/**
 * The witnesses to race from: one of each signature, and then the best signatures in other data. The least data
 * tells the clearest story, but another operation is more likely to find what it needs in the fullest.
 */
export function leadingWitnesses({ witnesses, search }: Found, most = MOST_BASES, prefersLess = true): Witness[] {
  const sorted = witnesses.toSorted(
    (a, b) => meritOf(b) - meritOf(a) || (prefersLess ? sizeOf(a.start) - sizeOf(b.start) : 0),
  );
  const firsts = uniqueBy(sorted, ({ signature }) => signature);
  const useful = firsts.filter(({ acts, endsOk }, index) => acts || endsOk || index === 0);
  const best = [...useful, ...sorted.filter((witness) => witness.acts && !firsts.includes(witness))].slice(0, most);
  const otherPaths = uniqueBy([...best, ...useful], ({ path }) => path).filter(
    (each) => each.acts && !best.includes(each),
  );
  return withEveryStep(best, otherPaths, ({ world, operation, params }) =>
    stepsDoneIn(probe(search.lab, world, operation, params, false).trails),
  );
}
