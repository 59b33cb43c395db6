/** Runs and judges the part of a design that an edit touches, with the edit made. */
import type { Violation } from "../checks/rule.js";
import { type Aim, type Behaviour, observe } from "../explore/behaviour.js";
import { contentOf } from "../explore/reuse/content-keys.js";
import type { Budget } from "../explore/search/budget.js";
import type { ReachedData } from "../explore/start/data/data-after-runs.js";
import { leadingWitnesses } from "../explore/start/leading-witnesses.js";
import { hasPublisher } from "../explore/start/witness.js";
import { Ration } from "../explore/version-budgets.js";
import { groupBy } from "../model/collections.js";
import { named, type Operation } from "../model/design.js";
import { applyEdit, type Edit } from "../model/edit.js";
import type { Neighbourhood } from "./affected-part.js";
import { type Examination, examine } from "./examine.js";

const MOST_PLACES_OF_A_PARTNER = 3;

export interface EditInspection {
  readonly flaws: readonly Violation[];
  readonly isComplete: boolean;
  readonly states: number;
  /** The runs take much memory, so only the latest look keeps them, and an earlier one makes them again. */
  behaviour(): Behaviour;
}

export function flawsOf({ checks }: Examination): Violation[] {
  return checks.flatMap(({ flaws }) => flaws);
}

/** Where the operation showed something before the edit. */
function placesOf(before: Behaviour, { name }: Operation, isInFocus: boolean): ReachedData[] {
  const operation = named(before.lab.design.operations, name);
  const found = operation && before.found.get(operation);
  if (!found) return [];
  const witnesses = isInFocus ? found.witnesses : leadingWitnesses(found, MOST_PLACES_OF_A_PARTNER);
  return [...groupBy(witnesses, ({ origin }) => origin)].map(([layers, [witness]]) => ({
    layers,
    depth: 1,
    message: hasPublisher(witness) ? { consumer: name, fields: witness.params } : undefined,
  }));
}

function lookWith(behaviour: () => Behaviour, budget: Budget): EditInspection {
  const spent = budget.states;
  const after = behaviour();
  const flaws = flawsOf(examine({ design: after.lab.design, behaviour: after })).map((flaw) => ({
    ...flaw,
    flawedTrials: flaw.flawedTrials && [],
  }));
  return { flaws, isComplete: after.cuts.length === 0, states: budget.states - spent, behaviour };
}

/** One edit often mends several flaws, and is looked at once. */
export class EditInspections {
  private readonly kept = new Map<string, EditInspection>();

  private latest: { readonly key: string; readonly after: Behaviour } | undefined;

  constructor(
    private readonly before: Behaviour,
    /** For the next look. Undefined where only the usual budgets hold. */
    private readonly statesForRaces: () => number | undefined,
  ) {}

  /** From the places where each operation showed something before the edit. */
  again(part: Neighbourhood, edit: Edit, aim?: Aim): EditInspection {
    return this.look(part, edit, aim, true);
  }

  /** From start data that is derived anew. The old starts were solved for the old steps, and may miss the flaw. */
  afresh(part: Neighbourhood, edit: Edit, aim?: Aim): EditInspection {
    return this.look(part, edit, aim, false);
  }

  private look(
    { design: part, focus, isAloneOnly }: Neighbourhood,
    edit: Edit,
    aim: Aim | undefined,
    isAgain: boolean,
  ): EditInspection {
    const { before, kept } = this;
    const { budget } = before.lab;
    const names = [part.operations, part.entities].map((list) => list.map(({ name }) => name));
    const key = JSON.stringify([names, contentOf(edit), aim, isAgain && [...focus].sort()]);
    const known = kept.get(key);
    // It counts as if it had run, so that no flaw's fixes depend on which flaws came before it.
    budget.spend(known?.states ?? 0);
    if (known) return known;

    const states = this.statesForRaces();
    const behaviour = (): Behaviour => {
      if (this.latest?.key === key) return this.latest.after;
      this.latest = undefined;
      const places = (operation: Operation): ReachedData[] => placesOf(before, operation, focus.has(operation.name));
      const limits = isAgain ? { operations: focus, isAloneOnly, placesOf: places } : undefined;
      const ration = states === undefined ? undefined : new Ration(budget, states);
      const history = { notebook: before.notebook.forEdit(), aim, ration, starts: isAgain ? before.starts : undefined };
      this.latest = { key, after: observe(applyEdit(part, edit), budget, before.requests, limits, history) };
      return this.latest.after;
    };
    const look = lookWith(behaviour, budget);
    kept.set(key, look);
    return look;
  }
}
