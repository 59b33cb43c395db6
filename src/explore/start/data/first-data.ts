import type { Derivation } from "../derive-by-running.js";
import { flatten, NO_DATA } from "./data.js";
import { isDrained, type ReachedData } from "./data-after-runs.js";
import { filling, firstAdvance } from "./filling.js";
import { seed } from "./given-rows.js";
import { givenTables } from "./given-tables.js";
import { OtherFillings } from "./other-fillings.js";

/** Where a derivation starts. */
export interface FirstPlaces {
  /** With rows in every table that can have some at once. */
  readonly fullest: ReachedData;
  /** With the given tables alone. */
  readonly bare: ReachedData;
  /** With the first rows as they could also be. */
  readonly others: readonly ReachedData[];
}

export function firstPlaces(derivation: Derivation): FirstPlaces {
  const { lab } = derivation;
  const searches = derivation.explorers
    .filter(({ operation }) => !derivation.waitsForMessage(operation))
    .map(({ search }) => search);
  const given = derivation.tablesInUse().filter(({ name }) => givenTables(lab).has(name));
  const seeded = flatten(seed(lab, given, { top: NO_DATA }));
  const bare = searches
    .filter(({ operation }) => operation.trigger.kind === "startup")
    .reduce((layers, startup) => firstAdvance(startup, layers)?.layers ?? layers, seeded);
  const advances = filling(lab, bare, searches);
  // The other fillings go on only from where all of a choice's work is done, and no later visit makes that choice again.
  const midway: ReachedData[] = [];
  const others = new OtherFillings(lab, searches, (witness) => {
    const variants = derivation.explorerOf(witness.operation)?.variantsOf(witness) ?? [];
    midway.push(...variants.flatMap((each) => derivation.placesFrom([each], 1)).filter((place) => !isDrained(place)));
    return variants;
  });
  const [last, empty] = [advances.at(-1), { layers: flatten(bare), depth: 1 }];
  const filled = advances.flatMap((advance) => others.placesAfter(advance));
  return {
    fullest: last ? { layers: flatten(last.layers), depth: 1 } : empty,
    bare: empty,
    others: [...filled, ...midway],
  };
}
