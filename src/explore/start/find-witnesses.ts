import { flowOf } from "../../analysis/dataflow/flow.js";
import type { Operation } from "../../model/design.js";
import type { Row } from "../../model/sql.js";
import type { Lab } from "../prepared-design.js";
import { type Layers, slice } from "./data/data.js";
import { placesAfter, placesAfterCrash, type ReachedData } from "./data/data-after-runs.js";
import { firstPlaces } from "./data/first-data.js";
import { Derivation, MOST_DEPTH, MOST_OUTLINES } from "./derive-by-running.js";
import { goToLimits } from "./limits/reach-limits.js";
import { deliverLate } from "./paths/late-messages.js";
import { PathSearch } from "./paths/path-search.js";
import { tryLastResorts } from "./paths/unreached-steps.js";
import type { Witness } from "./witness.js";

/** Deriving start data has a cost of its own, about that of so many operations. */
const LEAST_WORTH_DERIVING = 3;

/** What was found for one operation. */
export interface Found {
  readonly search: PathSearch;
  readonly witnesses: readonly Witness[];
}

/** A design with the start data of each operation: all that an experiment needs. */
export interface WitnessedDesign {
  readonly lab: Lab;
  readonly found: ReadonlyMap<Operation, Found>;
}

export function foundBy({ explorers }: Derivation): Map<Operation, Found> {
  return new Map(explorers.map((explorer) => [explorer.operation, explorer]));
}

export function derive(lab: Lab): Derivation {
  const derivation = new Derivation(lab, lab.design.operations);
  const first = firstPlaces(derivation);
  derivation.spread(first);
  goToLimits(derivation);
  tryLastResorts(derivation, first);
  goToLimits(derivation);
  deliverLate(derivation);
  return derivation;
}

/** Witnesses for every operation of the design. */
export function findWitnesses(lab: Lab): ReadonlyMap<Operation, Found> {
  return foundBy(derive(lab));
}

/** A message from before an edit lacks the fields that its publisher now sends. They get their usual values. */
function withAddedFields(search: PathSearch, layers: Layers, fields: Row): Row {
  const { lab, operation, scope } = search;
  const added = [...flowOf(operation, lab.design).parameters].filter(
    ([name, slot]) => !Object.hasOwn(fields, name) && lab.usage.writesTo(slot).length > 0,
  );
  const usual = added.length > 0 ? search.paramsFor(slice(layers, scope), []) : undefined;
  return usual ? { ...fields, ...Object.fromEntries(added.map(([name]) => [name, usual[name] ?? null])) } : fields;
}

/** The same for an edited design, from the places where each operation showed something before the edit. */
export function findWitnessesAgain(
  lab: Lab,
  placesOf: (operation: Operation) => readonly ReachedData[],
  isEdited: (operation: Operation) => boolean,
  anew: () => ReadonlyMap<Operation, Found>,
): ReadonlyMap<Operation, Found> {
  const { operations } = lab.design;
  // Solving can leave more places than deriving them anew would visit.
  const places = operations.reduce((count, operation) => count + placesOf(operation).length, 0);
  if (places > MOST_OUTLINES * Math.max(operations.length, LEAST_WORTH_DERIVING)) return anew();
  const added = operations.filter((operation) => placesOf(operation).length === 0);
  const derivation = new Derivation(lab, added);
  const found = foundBy(derivation);
  for (const operation of lab.design.operations.filter((other) => !found.has(other))) {
    const search = new PathSearch(lab, operation);
    const witnesses = placesOf(operation).flatMap(({ layers, message }) =>
      search.witnessesIn(layers, message && withAddedFields(search, layers, message.fields)),
    );
    found.set(operation, { search, witnesses });
    if (added.length === 0) continue;
    const leaders = search.acting().slice(0, 2);
    derivation.spread(
      leaders.flatMap((witness) => [
        ...placesAfter(lab, witness, MOST_DEPTH),
        ...placesAfterCrash(lab, witness, MOST_DEPTH),
      ]),
    );
  }
  // A new guard may want data that the old steps had no reason to reach.
  const isBlocked = ({ witnesses, search }: Found): boolean =>
    isEdited(search.operation) && search.unreached.size > 0 && !witnesses.some(({ acts, endsOk }) => acts && endsOk);
  return [...found.values()].some(isBlocked) ? anew() : found;
}
