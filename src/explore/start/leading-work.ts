import { memoised, uniqueBy } from "../../model/collections.js";
import type { Operation } from "../../model/design.js";
import type { Lab } from "../prepared-design.js";
import type { Layers } from "./data/data.js";
import type { Found } from "./find-witnesses.js";
import { leadingWitnesses } from "./leading-witnesses.js";
import { probe } from "./paths/single-run.js";
import { sentTo } from "./paths/unknowns.js";
import { RecipeRunner } from "./recipes/recipe-runner.js";
import type { Witness } from "./witness.js";

/** A witness for each path on which an operation does its work. */
export const workIn = memoised((found: Found): Witness[] =>
  uniqueBy(
    leadingWitnesses(found).filter(({ acts, endsOk }) => acts && endsOk),
    ({ path }) => path,
  ),
);

/** For each operation, the first of those. */
export function workOfEach(all: ReadonlyMap<Operation, Found>): (operation: Operation) => Witness | undefined {
  return (operation) => {
    const found = all.get(operation);
    return found && workIn(found)[0];
  };
}

/** Sends further requests to the data of a witness, as long as that still has work to do. */
export function runnerBeside(
  lab: Lab,
  all: ReadonlyMap<Operation, Found>,
  first: Witness,
  isApart = false,
): RecipeRunner {
  const hasWork = (layers: Layers): boolean => {
    const sent = sentTo(lab, first, layers);
    return sent !== undefined && probe(lab, sent.world, first.operation, first.params).acts;
  };
  return new RecipeRunner(lab, workOfEach(all), hasWork, isApart);
}
