/** Names start data by what it holds, so that what was worked out from it can be known again. */
import { memoised, remembered } from "../../model/collections.js";
import type { Entry, Operation } from "../../model/design.js";
import type { Row } from "../../model/sql.js";
import { flatten, type Layers } from "../start/data/data.js";
import { isFiller } from "../start/data/placeholder-rows.js";
import type { Found, WitnessedDesign } from "../start/find-witnesses.js";
import { conditionsOf } from "../start/paths/unknowns.js";
import type { Witness } from "../start/witness.js";
import { formsOf } from "../symbolic/data-formulas.js";
import type { Linear, Unknown } from "../symbolic/linear.js";
import { contentOf, digest, scopeContent } from "./content-keys.js";

/** With the forms of its numbers, and all that its unknowns must meet. */
const contentOfData = memoised((layers: Layers): string => {
  const { top, past } = flatten(layers);
  const numbers = new Map<Unknown, number>();
  const nameOf = (unknown: Unknown): string =>
    `${remembered(numbers, unknown, () => numbers.size)} ${unknown.kind} ${unknown.least} ${past?.values.get(unknown) ?? unknown.initial}`;
  const textOf = (form: Linear | undefined): string =>
    `${form?.constant}+${Array.from(form?.terms ?? [], ([unknown, factor]) => `${factor}*${nameOf(unknown)}`)}`;
  const marksOf = (item: Row | Entry): string =>
    `${isFiller(item)} ${Object.entries(formsOf(item) ?? {}).map(([name, { form }]) => name + textOf(form))}`;
  const items = [top.tables, top.resources, top.timers ?? {}].flatMap((lists) => Object.values(lists).flat());
  const effects = top.effects?.map((effect) => Object.values(formsOf(effect) ?? {}).map(({ form }) => textOf(form)));
  const conditions = conditionsOf(layers).map(({ form, is }) => is + textOf(form));
  return digest(JSON.stringify([top, items.map(marksOf), effects, conditions, past?.crash]));
});

function contentOfWitness({ layers, origin, start: _, world: __, operation: ___, ...run }: Witness): unknown {
  // The name of a decision tells only witnesses apart, and holds a number that differs from one audit to the next.
  const { signature, limit, decision, runs: _runs, ...rest } = run;
  return [contentOfData(layers), contentOfData(origin), rest, limit !== undefined, decision !== undefined];
}

/** Equal where an operation has the same steps, the same choices and the same witnesses. */
export const foundContent = memoised(({ search, witnesses }: Found): string => {
  const { lab, scope, dimensions } = search;
  const all = [...witnesses, ...search.best()];
  const signatures = new Map<string, number>();
  return digest(
    JSON.stringify([
      scopeContent(lab)(scope),
      scope.invariants.map(contentOf),
      dimensions.parameters.map(({ name, role, values }) => [name, role, all[0] && values(all[0].start)]),
      dimensions.data.map(({ name, changes }) => [name, changes.length]),
      all.map(contentOfWitness),
      all.map(({ signature }) => remembered(signatures, signature, () => signatures.size)),
    ]),
  );
});

export function startsContent({ found }: WitnessedDesign, operations: readonly Operation[]): string[] {
  return operations.flatMap((operation) => found.get(operation) ?? []).map(foundContent);
}
