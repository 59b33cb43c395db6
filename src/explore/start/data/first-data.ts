import { footprintOf } from "../../../analysis/access/footprint.js";
import { unique } from "../../../model/collections.js";
import type { Lab } from "../../prepared-design.js";
import type { Derivation, Explorer } from "../derive-by-running.js";
import { flatten, type Layers, NO_DATA, rowsIn } from "./data.js";
import { placesAfter, type ReachedData, withGivenChildren } from "./data-after-runs.js";
import { seed } from "./given-rows.js";
import { givenTables } from "./given-tables.js";

/** The data after the first run of an operation that ends ok and leaves what is `wanted`. */
function advanced(lab: Lab, layers: Layers, { search }: Explorer, wanted: (after: Layers) => boolean): Layers {
  for (const witness of search.witnessesIn(layers).filter(({ acts, endsOk }) => acts && endsOk)) {
    const place = placesAfter(lab, witness, 0).find(
      (after) => !after.message && !after.isForPolls && wanted(after.layers),
    );
    if (place) return withGivenChildren(lab, place).layers;
  }
  return layers;
}

/** The data with a row in every table that one operation after another can fill. */
function filled(lab: Lab, bare: Layers, explorers: readonly Explorer[]): Layers {
  let full = bare;
  for (let before: Layers | undefined; before !== full; ) {
    before = full;
    for (const explorer of explorers) {
      const empty = [...footprintOf(explorer.operation, lab.design).inserts].filter(
        (table) => rowsIn(full, table).length === 0,
      );
      if (empty.length > 0)
        full = advanced(lab, full, explorer, (after) => empty.some((table) => rowsIn(after, table).length > 0));
    }
  }
  return full;
}

/** Where a derivation starts: with rows in every table that can have some at once, and with the given tables alone. */
export function firstPlaces(derivation: Derivation): ReachedData[] {
  const { lab } = derivation;
  const explorers = derivation.explorers.filter(({ operation }) => !derivation.waitsForMessage(operation));
  const given = derivation.tablesInUse().filter(({ name }) => givenTables(lab).has(name));
  const seeded = flatten(seed(lab, given, { top: NO_DATA }));
  const bare = explorers
    .filter(({ operation }) => operation.trigger.kind === "startup")
    .reduce((layers, startup) => advanced(lab, layers, startup, () => true), seeded);
  return unique([filled(lab, bare, explorers), bare]).map((layers) => ({ layers: flatten(layers), depth: 1 }));
}
