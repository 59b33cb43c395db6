/** Start data for a design with an edit made, from that of the design before it. */
import { changedSteps } from "../../analysis/changed-steps.js";
import { flowOf } from "../../analysis/dataflow/flow.js";
import { groupBy } from "../../model/collections.js";
import { named, type Operation } from "../../model/design.js";
import type { Row } from "../../model/sql.js";
import type { Step } from "../../model/steps.js";
import type { Lab } from "../prepared-design.js";
import { type Layers, slice } from "../start/data/data.js";
import { placesAfter, placesAfterCrash } from "../start/data/data-after-runs.js";
import { Derivation, MOST_DEPTH, MOST_OUTLINES } from "../start/derive-by-running.js";
import { type Found, foundBy, type WitnessedDesign } from "../start/find-witnesses.js";
import { leadingWitnesses } from "../start/leading-witnesses.js";
import { PathSearch } from "../start/paths/path-search.js";
import { hasPublisher, type Witness } from "../start/witness.js";
import { movedTo } from "./carried-witnesses.js";
import { contentOf, scopeContent } from "./content-keys.js";

/** Deriving start data has a cost of its own, about that of so many operations. */
const LEAST_WORTH_DERIVING = 3;
const MOST_PLACES_OF_A_PARTNER = 3;

/** A message from before an edit lacks the fields that its publisher now sends. They get their usual values. */
function withAddedFields(search: PathSearch, layers: Layers, fields: Row): Row {
  const { lab, operation, scope } = search;
  const added = [...flowOf(operation, lab.design).parameters].filter(
    ([name, slot]) => !Object.hasOwn(fields, name) && lab.usage.writesTo(slot).length > 0,
  );
  const usual = added.length > 0 ? search.paramsFor(slice(layers, scope), []) : undefined;
  return usual ? { ...fields, ...Object.fromEntries(added.map(([name]) => [name, usual[name] ?? null])) } : fields;
}

function contentOfWork({ lab, scope }: PathSearch): string {
  return scopeContent(lab)(scope) + scope.invariants.map(contentOf);
}

/** Whether it takes the same paths from the same data, whatever has become of the work that it sets off. */
function takesSamePaths(search: PathSearch, old: PathSearch): boolean {
  const [{ design, machine }, before] = [search.lab, old.lab.design];
  const isAsBefore = <Item extends { readonly name: string }>(now: readonly Item[], was: readonly Item[]): boolean =>
    now.every((item) => item === (named(was, item.name) ?? item));
  // Nothing can be decided by a row in a table of the edit's own, or by a message.
  const onlyHandsOn = (step: Step): boolean =>
    step.kind === "publish" ||
    (step.kind === "sql" && step.statement.kind === "insert" && !named(before.entities, step.statement.table));
  const changes = changedSteps(old.lab.machine.programOf(old.operation), machine.programOf(search.operation));
  return (
    changes !== undefined &&
    [...changes.removed, ...changes.added].every(onlyHandsOn) &&
    search.dimensions.parameters.length === old.dimensions.parameters.length &&
    design.isolation === before.isolation &&
    design.invariants.every((invariant) => before.invariants.includes(invariant)) &&
    isAsBefore(design.entities, before.entities) &&
    isAsBefore(design.resources, before.resources) &&
    isAsBefore(design.externals, before.externals)
  );
}

function placesOf(witnesses: readonly Witness[]): [Layers, [Witness, ...Witness[]]][] {
  return [...groupBy(witnesses, ({ origin }) => origin)];
}

/** An operation whose runs may have changed is tried again wherever it showed something. */
function searchedAgain(search: PathSearch, witnesses: readonly Witness[]): Witness[] {
  return placesOf(witnesses).flatMap(([layers, [witness]]) =>
    search.witnessesIn(layers, hasPublisher(witness) ? withAddedFields(search, layers, witness.params) : undefined),
  );
}

/**
 * `focus` names the operations whose runs the edit can change. Undefined where the old places do not serve, so that
 * the data has to be derived.
 */
export function witnessesAfterEdit(
  lab: Lab,
  before: WitnessedDesign,
  focus: ReadonlySet<string>,
): ReadonlyMap<Operation, Found> | undefined {
  const { operations } = lab.design;
  const earlier = new Map(
    operations.flatMap((operation) => {
      const old = named(before.lab.design.operations, operation.name);
      const found = old && before.found.get(old);
      if (!found?.witnesses.length) return [];
      const witnesses = focus.has(operation.name) ? found.witnesses : leadingWitnesses(found, MOST_PLACES_OF_A_PARTNER);
      return [[operation, { ...found, witnesses, all: found.witnesses }] as const];
    }),
  );
  // Solving can leave more places than deriving them anew would visit.
  const places = [...earlier.values()].reduce((count, { witnesses }) => count + placesOf(witnesses).length, 0);
  if (places > MOST_OUTLINES * Math.max(operations.length, LEAST_WORTH_DERIVING)) return undefined;
  const added = operations.filter((operation) => !earlier.has(operation));
  const derivation = new Derivation(lab, added);
  const found = foundBy(derivation);
  for (const [operation, old] of earlier) {
    const search = new PathSearch(lab, operation);
    const isUntouched =
      !search.scope.operations.some(({ name }) => focus.has(name)) ||
      contentOfWork(search) === contentOfWork(old.search);
    const isCarried = isUntouched || takesSamePaths(search, old.search);
    const witnesses = isCarried
      ? old.all
          .filter((witness) => old.witnesses.some(({ origin }) => origin === witness.origin))
          .flatMap((witness) => movedTo(search, old.search, witness) ?? [])
          .map((witness) => search.adopt(witness, !isUntouched && operation !== old.search.operation))
      : searchedAgain(search, old.witnesses);
    // A new guard may want data that the old steps had no reason to reach.
    const isBlocked = search.unreached.size > 0 && !witnesses.some(({ acts, endsOk }) => acts && endsOk);
    if (isBlocked && focus.has(operation.name) && lab.acts(operation)) return undefined;
    found.set(operation, { search, witnesses });
    const leaders = added.length > 0 ? search.acting().slice(0, 2) : [];
    derivation.spread(
      leaders.flatMap((witness) => [
        ...placesAfter(lab, witness, MOST_DEPTH),
        ...placesAfterCrash(lab, witness, MOST_DEPTH),
      ]),
    );
  }
  return found;
}
