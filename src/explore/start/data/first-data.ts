import { unique } from "../../../model/collections.js";
import type { Derivation } from "../derive-by-running.js";
import { flatten, NO_DATA } from "./data.js";
import type { ReachedData } from "./data-after-runs.js";
import { filling, firstAdvance } from "./filling.js";
import { seed } from "./given-rows.js";
import { givenTables } from "./given-tables.js";
import { OtherFillings } from "./other-fillings.js";

/**
 * Where a derivation starts: with rows in every table that can have some at once, with the given tables alone, and with
 * the first rows as they could also be.
 */
export function firstPlaces(derivation: Derivation): ReachedData[] {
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
  const others = new OtherFillings(lab, searches);
  return [
    ...unique([advances.at(-1)?.layers ?? bare, bare]).map((layers) => ({ layers: flatten(layers), depth: 1 })),
    ...advances.flatMap((advance) => others.placesAfter(advance)),
  ];
}
