/** Most saves of a document change its prose, its answers or the places of its lines. Its start data is then as it was. */
import { positionOf } from "../../analysis/steps.js";
import { memoised } from "../../model/collections.js";
import type { Design, Operation } from "../../model/design.js";
import type { AllowanceUse } from "../outcome/allowances.js";
import type { Lab } from "../prepared-design.js";
import { load } from "../start/data/data.js";
import { derive, type Found, foundBy, type WitnessedDesign } from "../start/find-witnesses.js";
import { PathSearch } from "../start/paths/path-search.js";
import type { Witness } from "../start/witness.js";
import { contentOf } from "./content-keys.js";

interface Derived extends WitnessedDesign {
  readonly content: string;
  readonly states: number;
  readonly allowed: readonly AllowanceUse[];
}

/** All of a design but what only its report tells of. */
function whatRunsIn({ title, assumptions, warnings, unread, accepted, stores = new Map(), ...rest }: Design): string {
  return contentOf([rest, [...stores]]);
}

function takenOver(lab: Lab, operation: Operation, { search: old, witnesses }: Found): Found {
  const search = new PathSearch(lab, operation);
  // A world belongs to the machine that loaded it.
  const moved = memoised((witness: Witness): Witness => ({ ...witness, ...load(lab, witness.start), operation }));
  const unreached = [...old.unreached].map((step) => positionOf(old.operation, step));
  for (const step of search.unreached)
    if (!unreached.includes(positionOf(operation, step))) search.unreached.delete(step);
  for (const witness of old.best()) search.adopt(moved(witness), false);
  for (const key of old.flips.made) search.flips.made.add(key);
  for (const key of old.flips.tooFar) search.flips.tooFar.add(key);
  return { search, witnesses: witnesses.map(moved) };
}

/** Keeps the start data of one design. It is charged as if it had been derived anew, so the report is that of a first audit. */
export class LastStarts {
  private last: Derived | undefined;

  foundIn(lab: Lab): ReadonlyMap<Operation, Found> {
    const { last } = this;
    const { budget, design } = lab;
    const [content, before] = [whatRunsIn(design), budget.states];
    if (last?.content !== content) {
      this.last = undefined;
      const [found, allowed] = lab.allowed.during(() => foundBy(derive(lab)));
      if (!budget.isLate) this.last = { content, lab, found, allowed, states: budget.states - before };
      return found;
    }
    const earlier = [...last.found.values()];
    const found = new Map(design.operations.map((each, at) => [each, takenOver(lab, each, earlier[at] as Found)]));
    for (const [allowance, subject] of last.allowed) lab.allowed.note(allowance, subject);
    for (const table of last.lab.madeUp) lab.madeUp.add(table);
    budget.states = before + last.states;
    return found;
  }
}
