/** Gives each table its first row, by running one operation after another. */
import { footprintOf } from "../../../analysis/access/footprint.js";
import type { Lab } from "../../prepared-design.js";
import type { PathSearch } from "../paths/path-search.js";
import type { Witness } from "../witness.js";
import { type Layers, rowsIn } from "./data.js";
import { isDrained, placesAfter, withGivenChildren } from "./data-after-runs.js";

/** One run, with the data after it. */
export interface Advance {
  readonly search: PathSearch;
  readonly witness: Witness;
  readonly layers: Layers;
}

type Wanted = (after: Layers) => boolean;

/** Undefined where the run does not end ok, or does not leave what is wanted. */
export function advanceBy(search: PathSearch, witness: Witness, wanted: Wanted = () => true): Advance | undefined {
  const places = witness.acts && witness.endsOk ? placesAfter(search.lab, witness, 0) : [];
  const place = places.find((after) => isDrained(after) && wanted(after.layers));
  return place && { search, witness, layers: withGivenChildren(search.lab, place).layers };
}

export function firstAdvance(search: PathSearch, layers: Layers, wanted?: Wanted): Advance | undefined {
  for (const witness of search.witnessesIn(layers)) {
    const advance = advanceBy(search, witness, wanted);
    if (advance) return advance;
  }
  return undefined;
}

/** The runs that put a row into every table that these operations can fill. */
export function filling(lab: Lab, bare: Layers, searches: readonly PathSearch[]): Advance[] {
  const advances: Advance[] = [];
  for (let count = -1; count < advances.length; ) {
    count = advances.length;
    for (const search of searches) {
      const full = advances.at(-1)?.layers ?? bare;
      const empty = [...footprintOf(search.operation, lab.design).inserts].filter(
        (table) => !rowsIn(full, table).length,
      );
      const fills = (after: Layers): boolean => empty.some((table) => rowsIn(after, table).length > 0);
      const advance = empty.length > 0 ? firstAdvance(search, full, fills) : undefined;
      if (advance) advances.push(advance);
    }
  }
  return advances;
}
