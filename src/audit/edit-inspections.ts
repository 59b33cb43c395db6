/** Runs and judges the part of a design that an edit touches, with the edit made. */
import type { Violation } from "../checks/rule.js";
import { RULES } from "../checks/rules.js";
import { idsShownBy } from "../checks/runs/diagnose.js";
import { type Aim, type Behaviour, Observer, observe, type VersionHistory } from "../explore/behaviour.js";
import { Trial } from "../explore/experiments/trial.js";
import { Lab } from "../explore/prepared-design.js";
import type { Priority } from "../explore/race-order.js";
import { contentOf } from "../explore/reuse/content-keys.js";
import { racesAfterEdit } from "../explore/reuse/edited-races.js";
import { trialAfterEdit } from "../explore/reuse/edited-trial.js";
import { witnessesAfterEdit } from "../explore/reuse/edited-witnesses.js";
import { derive, foundBy, type WitnessedDesign } from "../explore/start/find-witnesses.js";
import { Ration } from "../explore/version-budgets.js";
import { memoised } from "../model/collections.js";
import type { Design } from "../model/design.js";
import { applyEdit, type Edit } from "../model/edit.js";
import type { Neighbourhood } from "./affected-part.js";
import { contextOf, examine, flawId, flawsOf } from "./examine.js";
import type { VerificationBudget } from "./verification-budget.js";

interface EditInspection {
  readonly flaws: readonly Violation[];
  readonly isComplete: boolean;
}

export type RaceRanking = Omit<Priority, "isSettled">;

type IsEnough = (flaws: readonly Violation[]) => boolean;

/** An edited part, with the start data that each operation had before the edit. */
interface Restart {
  readonly start: WitnessedDesign;
  /** Once the flaws so far are enough, most races are left out. */
  run(order: RaceRanking, isEnough: IsEnough): EditInspection;
}

function flawsIn(behaviour: Behaviour): Violation[] {
  return flawsOf(examine({ design: behaviour.lab.design, behaviour }));
}

/** Asks about the flaws so far. Wording them takes time, so it asks again only once some run shows another. */
function asking(behaviour: Behaviour, isEnough: IsEnough): () => boolean {
  const context = contextOf({ design: behaviour.lab.design, behaviour });
  const ids = new Set<string>();
  let seen = 0;
  let answer: boolean | undefined;
  return () => {
    if (answer) return true;
    const count = ids.size;
    for (const id of idsShownBy(RULES, context, behaviour.anomalies.slice(seen))) ids.add(id);
    seen = behaviour.anomalies.length;
    if (answer === undefined || ids.size > count) answer = isEnough(flawsIn(behaviour));
    return answer;
  };
}

/** The smallest of the races that showed a flaw. */
export function raceShowing({ racedTrials = [] }: Violation): Trial | undefined {
  const trials = racedTrials.filter((trial) => trial instanceof Trial).filter(({ scenario }) => scenario === undefined);
  return trials.sort((a, b) => a.calls.length - b.calls.length)[0];
}

/** What is worked out about a design is kept with it, so all looks at one edit share one. */
const edited = memoised((design: Design) => memoised((edit: Edit): Design => applyEdit(design, edit)));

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

  /** A known look counts as if it had run, so that no flaw's fixes depend on which flaws came before it. */
  private once(
    { design }: Neighbourhood,
    edit: Edit,
    kind: unknown,
    run: () => Behaviour,
    isEnough?: IsEnough,
  ): EditInspection {
    const { budget } = this.before.lab;
    const names = [design.operations, design.entities].map((list) => list.map(({ name }) => name));
    const key = JSON.stringify([names, contentOf(edit), kind]);
    const [known, spent] = [this.finished.get(key), budget.states];
    budget.spend(known?.states ?? 0);
    if (known) return known;
    const after = run();
    // The runs take much memory.
    const flaws = flawsIn(after).map((flaw) => ({ ...flaw, racedTrials: [], flawedTrials: flaw.flawedTrials && [] }));
    const look = { flaws, isComplete: after.cuts.length === 0, states: budget.states - spent };
    // What was enough to refute the edit for one flaw is too little to judge it for another.
    if (look.isComplete || !isEnough?.(flaws)) this.finished.set(key, look);
    return look;
  }

  /** Whether a race that showed a flaw still does. That refutes most edits, and takes no new start data. */
  showsAgain(part: Neighbourhood, edit: Edit, flaw: Violation): boolean {
    const { before } = this;
    const old = raceShowing(flaw);
    // The old start may be one that a new constraint or rule excludes.
    if (!old || edit.entities?.length || edit.invariants?.length) return false;
    const design = edited(part.design)(edit);
    const lab = new Lab(design, before.lab.budget);
    const trial = trialAfterEdit(lab, old);
    if (!trial) return false;
    const behaviour = new Observer(lab, new Map(), before.requests, this.history()).runOnly(trial);
    return idsShownBy(RULES, contextOf({ design, behaviour }), behaviour.anomalies).includes(flawId(flaw));
  }

  again(part: Neighbourhood, edit: Edit, aim?: Aim): Restart {
    const { before } = this;
    const lab = new Lab(edited(part.design)(edit), before.lab.budget);
    const found =
      witnessesAfterEdit(lab, before, part.focus) ?? foundBy(before.starts?.derivationForEdit(lab) ?? derive(lab));
    const needsRace = racesAfterEdit(before, lab, edit, part.blamed);
    const focus = { operations: part.focus, isAloneOnly: part.isAloneOnly, needsRace };
    const start = new Observer(lab, found, before.requests, this.history(aim), focus);
    const kind = { aim, focus: [...part.focus].sort(), blamed: part.blamed };
    return {
      start,
      run: (order, isEnough) =>
        this.once(part, edit, kind, () => start.run({ ...order, isSettled: asking(start, isEnough) }), isEnough),
    };
  }

  /** From start data that is derived anew. */
  afresh(part: Neighbourhood, edit: Edit, aim?: Aim): EditInspection {
    const { lab, requests } = this.before;
    return this.once(part, edit, { aim }, () =>
      observe(edited(part.design)(edit), lab.budget, requests, this.history(aim)),
    );
  }
}
