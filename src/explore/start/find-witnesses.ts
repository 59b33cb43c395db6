import { unique } from "../../model/collections.js";
import type { Operation } from "../../model/design.js";
import type { Lab } from "../prepared-design.js";
import { firstPlaces } from "./data/first-data.js";
import { Derivation } from "./derive-by-running.js";
import { goToLimits } from "./limits/reach-limits.js";
import { deliverLate } from "./paths/late-messages.js";
import type { PathSearch } from "./paths/path-search.js";
import { tryLastResorts } from "./paths/unreached-steps.js";
import type { Witness } from "./witness.js";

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
  derivation.spread(unique([first.fullest, first.bare, ...first.others]));
  derivation.followStrays();
  goToLimits(derivation);
  tryLastResorts(derivation, first);
  goToLimits(derivation);
  deliverLate(derivation);
  derivation.followStrays();
  return derivation;
}

/** Witnesses for every operation of the design. */
export function findWitnesses(lab: Lab): ReadonlyMap<Operation, Found> {
  return foundBy(derive(lab));
}
