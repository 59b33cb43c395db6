/**
 * An operation may need two things that were each reached, but never in one place: a row in the right state, and a wallet
 * with something in it. So the work of those who write what it reads is done again, where it came furthest.
 */

import { claimsOfFootprint, overlaps } from "../../../analysis/access/conflicts.js";
import { footprintOfStep } from "../../../analysis/access/footprint.js";
import { flowOf } from "../../../analysis/dataflow/flow.js";
import { valuesOf } from "../../../analysis/dataflow/terms.js";
import { firstOf, uniqueBy } from "../../../model/collections.js";
import type { Operation } from "../../../model/design.js";
import { queueOf } from "../../../model/queues.js";
import { allSteps } from "../../../model/steps.js";
import type { Lab } from "../../prepared-design.js";
import { revaluedRow } from "../../symbolic/data-formulas.js";
import { type Layers, pastOf } from "../data/data.js";
import { isDrained, placesAfter, type ReachedData } from "../data/data-after-runs.js";
import { isRelay } from "../data/relays.js";
import type { Derivation, Explorer } from "../derive-by-running.js";
import { suppliersIn } from "../limits/suppliers.js";
import { probe } from "../paths/single-run.js";
import { sentTo } from "../paths/unknowns.js";
import { hasPublisher, type Witness } from "../witness.js";
import { type RecipeStep, recipeFor } from "./recipe.js";
import { RecipeRunner, recipesIn } from "./recipe-runner.js";

const MOST_ENABLERS = 4;
const MOST_STOPS = 2;
const MOST_ENDINGS = 2;
/** One run of a supplier may add too little. */
const MOST_SUPPLIES = 3;

function workIn({ search }: Explorer): Witness[] {
  return uniqueBy(
    search.acting().filter(({ endsOk }) => endsOk),
    ({ path }) => path,
  );
}

/** Whether one stores a value that the other asks for by name. */
function storesWanted({ design, usage }: Lab, writer: Operation, reader: Operation): boolean {
  return flowOf(writer, design).assignments.some(({ slot, term }) =>
    usage
      .testsOf(slot)
      .some(
        ({ operation, op, right }) =>
          operation === reader && op === "=" && valuesOf(right).some((value) => valuesOf(term).includes(value)),
      ),
  );
}

/** First those who write what is read last before the step: of those the ones who store or add to what is asked for, or the simplest. */
function enablersOf({ lab, explorers }: Derivation, needy: Explorer): Witness[] {
  const steps = allSteps(needy.operation.steps);
  const reads = steps
    .slice(0, steps.findIndex((step) => needy.search.unreached.has(step)) + 1)
    .map((step) => claimsOfFootprint(footprintOfStep(step, lab.design), lab.design).reads);
  const writers = explorers.flatMap((explorer) => {
    const { writes } = lab.conflicts.claimsOf(explorer.operation);
    const last = reads.findLastIndex((own) => overlaps(own, writes));
    if (last < 0) return [];
    const fits = Number(storesWanted(lab, explorer.operation, needy.operation));
    const supplies = Number(suppliersIn(lab)(needy.operation).includes(explorer.operation));
    return { explorer, last, fits, supplies, size: explorer.search.scope.tables.length };
  });
  return writers
    .sort((a, b) => b.last - a.last || b.fits - a.fits || b.supplies - a.supplies || a.size - b.size)
    .flatMap(({ explorer, fits }) => workIn(explorer).slice(0, 1 + fits))
    .slice(0, MOST_ENABLERS);
}

/** Whether its messages would have to wait their turn behind the one that a consumer is to get. */
function queuesBehind({ conflicts, design }: Lab, operation: Operation, consumer: Operation): boolean {
  const { ordered, orderedBy } = queueOf(design, consumer) ?? {};
  return (ordered || orderedBy !== undefined) && conflicts.downstreamOf(operation).includes(consumer);
}

/** The data that a recipe leads to, and then that of following it again, up to so many `times` in all. */
function* dataAfter(
  runner: RecipeRunner,
  recipe: readonly RecipeStep[],
  from: Layers,
  times: number,
): Generator<Layers> {
  let once: Layers | undefined;
  for (const { layers } of firstOf(runner.endingsOf(recipe, from), MOST_ENDINGS)) {
    once ??= layers;
    yield layers;
  }
  if (once && times > 1) yield* dataAfter(runner, recipe, once, times - 1);
}

/** Whether it has reached a further step. */
function enable(
  derivation: Derivation,
  needy: Explorer,
  workOf: (operation: Operation) => Witness | undefined,
): boolean {
  const { lab } = derivation;
  const { search, witnesses } = needy;
  const left = search.unreached.size;
  const stops = uniqueBy(witnesses, ({ path }) => path).sort((a, b) => b.path.length - a.path.length);
  for (const stop of stops.slice(0, MOST_STOPS)) {
    const getsAsFar = (layers: Layers): boolean => {
      const sent = sentTo(lab, stop, layers);
      const run = sent && probe(lab, sent.world, stop.operation, stop.params);
      // The path of a refusal may be the longer one.
      return run !== undefined && (run.path.length >= stop.path.length || (run.acts && !stop.acts));
    };
    const runner = new RecipeRunner(lab, workOf, getsAsFar);
    for (const enabler of enablersOf(derivation, needy)) {
      const recipe = recipesIn(lab)(enabler);
      if (hasPublisher(stop) && recipe.some(({ operation }) => queuesBehind(lab, operation, needy.operation))) continue;
      const times = suppliersIn(lab)(needy.operation).includes(enabler.operation) ? MOST_SUPPLIES : 1;
      for (const layers of dataAfter(runner, recipe, stop.layers, times)) {
        const fields = hasPublisher(stop) ? revaluedRow(stop.params, pastOf(layers).values) : undefined;
        const found = search.witnessesIn(layers, fields);
        if (search.unreached.size === left) continue;
        derivation.admit(needy, { layers, message: fields && { consumer: needy.operation.name, fields }, depth: 2 });
        derivation.spread(derivation.follow(needy, found, 2));
        return true;
      }
    }
  }
  return false;
}

/** The other way round: the request that sets a consumer off is sent where each enabler has done its work. */
function sendAfterEnablers(derivation: Derivation, needy: Explorer): boolean {
  const { lab } = derivation;
  const left = needy.search.unreached.size;
  const stop = needy.witnesses.find(hasPublisher);
  const senders = [stop && recipeFor(lab, stop).at(-1)?.operation].flatMap(
    (each) => (each && derivation.explorerOf(each)) ?? [],
  );
  const relays = derivation.explorers.filter(
    ({ operation }) => isRelay(lab, operation) && lab.conflicts.downstreamOf(operation).includes(needy.operation),
  );
  const after = (explorers: readonly Explorer[], { layers }: ReachedData): ReachedData[] =>
    explorers.flatMap(({ search }) => derivation.placesFrom(search.witnessesIn(layers), 2));
  for (const enabler of senders.length > 0 ? enablersOf(derivation, needy) : []) {
    const sent = placesAfter(lab, enabler, 1)
      .filter(isDrained)
      .flatMap((place) => after(senders, place));
    const passedOn = sent.filter(({ isForPolls }) => isForPolls).flatMap((place) => after(relays, place));
    for (const place of [...sent, ...passedOn].filter(({ message }) => message?.consumer === needy.operation.name))
      derivation.spread(derivation.visit(needy, place));
    if (needy.search.unreached.size < left) return true;
  }
  return false;
}

export function runEnablers(derivation: Derivation, explorers: readonly Explorer[]): void {
  const workOf = (operation: Operation): Witness | undefined => {
    const explorer = derivation.explorerOf(operation);
    return explorer && workIn(explorer)[0];
  };
  // It is tried again only once it has more to go on.
  const tried = new Map<Explorer, number>();
  for (let hasGained = true; hasGained; ) {
    hasGained = false;
    for (const needy of explorers) {
      if (needy.search.unreached.size === 0) continue;
      const known = needy.witnesses.length + enablersOf(derivation, needy).length;
      if (tried.get(needy) !== known && (sendAfterEnablers(derivation, needy) || enable(derivation, needy, workOf)))
        hasGained = true;
      tried.set(needy, known);
    }
  }
}
