/** Runs and judges the part of a design that an edit touches, with the edit made. */
import type { Violation } from "../checks/rule.js";
import { type Aim, type Behaviour, Observer, observe, type VersionHistory } from "../explore/behaviour.js";
import { Lab } from "../explore/prepared-design.js";
import { contentOf } from "../explore/reuse/content-keys.js";
import { witnessesAfterEdit } from "../explore/reuse/edited-witnesses.js";
import { derive, foundBy } from "../explore/start/find-witnesses.js";
import { Ration } from "../explore/version-budgets.js";
import { applyEdit, type Edit } from "../model/edit.js";
import type { Neighbourhood } from "./affected-part.js";
import { examine, flawsOf } from "./examine.js";
import type { VerificationBudget } from "./verification-budget.js";

const EARLY_STAGES = 2;

interface EditInspection {
  readonly flaws: readonly Violation[];
  readonly isComplete: boolean;
}

/** A look that can be left as soon as it has shown enough. */
export interface StagedInspection {
  readonly after: Behaviour;
  /** The flaws so far: before any race, and after the flaw's own. */
  early(): Generator<readonly Violation[]>;
  finish(): EditInspection;
}

function flawsIn(behaviour: Behaviour): Violation[] {
  return flawsOf(examine({ design: behaviour.lab.design, behaviour }));
}

export class EditInspections {
  /** One edit often mends several flaws, and is looked at to the end once. */
  private readonly finished = new Map<string, EditInspection & { readonly states: number }>();

  constructor(
    private readonly before: Behaviour,
    private readonly allowance: VerificationBudget,
  ) {}

  private history(aim?: Aim): VersionHistory {
    const states = this.allowance.statesForRaces;
    const ration = states === undefined ? undefined : new Ration(this.before.lab.budget, states);
    return { notebook: this.before.notebook.forEdit(), kept: this.before.kept, aim, ration };
  }

  private keyOf({ design }: Neighbourhood, edit: Edit, kind: unknown): string {
    const names = [design.operations, design.entities].map((list) => list.map(({ name }) => name));
    return JSON.stringify([names, contentOf(edit), kind]);
  }

  /** A known look counts as if it had run, so that no flaw's fixes depend on which flaws came before it. */
  private once(key: string, spent: number, finish: () => Behaviour): EditInspection {
    const { budget } = this.before.lab;
    const known = this.finished.get(key);
    budget.spend(known?.states ?? 0);
    if (known) return known;
    const after = finish();
    // The runs take much memory.
    const flaws = flawsIn(after).map((flaw) => ({ ...flaw, flawedTrials: flaw.flawedTrials && [] }));
    const look = { flaws, isComplete: after.cuts.length === 0, states: budget.states - spent };
    this.finished.set(key, look);
    return look;
  }

  /** From the places where each operation showed something before the edit. The races that `first` aims at come first. */
  again(part: Neighbourhood, edit: Edit, first: Aim): StagedInspection {
    const { before } = this;
    const { budget } = before.lab;
    const lab = new Lab(applyEdit(part.design, edit), budget);
    const found =
      witnessesAfterEdit(lab, before, part.focus) ?? foundBy(before.starts?.derivationForEdit(lab) ?? derive(lab));
    const focus = { operations: part.focus, isAloneOnly: part.isAloneOnly };
    const after = new Observer(lab, found, before.requests, this.history(), focus);
    const [stages, spent] = [after.stages(first), budget.states];
    const key = this.keyOf(part, edit, [...part.focus].sort());
    const known = this.finished.get(key);
    return {
      after,
      *early() {
        for (let stage = 0; stage < EARLY_STAGES && !known && !stages.next().done; stage++) yield flawsIn(after);
        if (known) yield known.flaws;
      },
      finish: () =>
        this.once(key, spent, () => {
          for (const _ of stages);
          return after;
        }),
    };
  }

  /** From start data that is derived anew. */
  afresh(part: Neighbourhood, edit: Edit, aim?: Aim): EditInspection {
    const { lab, requests } = this.before;
    return this.once(this.keyOf(part, edit, { aim }), lab.budget.states, () =>
      observe(applyEdit(part.design, edit), lab.budget, requests, this.history(aim)),
    );
  }
}
