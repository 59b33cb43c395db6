import type { Violation } from "../checks/rule.js";
import { type Aim, type Behaviour, unobserved } from "../explore/behaviour.js";
import { contentOf } from "../explore/reuse/content-keys.js";
import { startsContent } from "../explore/reuse/start-content.js";
import { racersOf } from "../fixes/flaw.js";
import { memoised } from "../model/collections.js";
import { type Design, isAtLeast } from "../model/design.js";
import type { Edit } from "../model/edit.js";
import { isDelayed } from "../model/queues.js";
import { allSteps } from "../model/steps.js";
import { involvedIn, type Neighbourhood, neighbourhoodOf } from "./affected-part.js";
import { EditInspections, raceShowing } from "./edit-inspections.js";
import { behavesAlike, leadsToSameData } from "./equivalence.js";
import { type Examination, type Explored, examine, flawId, flawsOf } from "./examine.js";
import { keepsSequences } from "./sequences.js";
import { VerificationBudget } from "./verification-budget.js";

/** In a larger part, only the flaw's own operations get new start data. */
const MOST_OPERATIONS_AFRESH = 2;

function isSameRace({ site: a }: Violation, { site: b }: Violation): boolean {
  const pairOf = ({ operation, rival }: Violation["site"]): string => [operation?.name, rival?.name].sort().join("\n");
  return a.cause === "race" && b.cause === "race" && pairOf(a) === pairOf(b);
}

/** The experiments of the kind that showed a flaw, on the operations that have a part in it or in the edit. */
function aimAt(design: Design, flaw: Violation, edit: Edit): Aim {
  const { cause } = flaw.site;
  const names = [...involvedIn(design, flaw, edit), ...(edit.operations ?? [])].map(({ name }) => name);
  return { among: [...new Set(names)].sort(), faults: cause !== "race" && cause !== "order", races: cause !== "fault" };
}

/**
 * An edit that is seen to do harm is not shown. One that is merely unproven may be, where nothing better is known. A refuted one is
 * either of the two: telling which takes a further look.
 */
export type Judgement = "verified" | "unproven" | "harmful" | "refuted";

/** With `isThorough`, it looks for the harm of an edit that it has refuted before. */
export type Verify = (flaw: Violation, edit: Edit, isThorough?: boolean) => Judgement;

type Test = (other: Violation) => boolean;

function persists(flaw: Violation, flaws: readonly Violation[]): boolean {
  return flaws.some((other) => flawId(other) === flawId(flaw));
}

class Verifier {
  private readonly allowance: VerificationBudget;
  private readonly looks: EditInspections;
  private readonly known: ReadonlySet<string>;
  private readonly covered: ReadonlySet<string>;
  private readonly shown: ReadonlySet<string>;

  constructor(
    private readonly behaviour: Behaviour,
    examination: Examination,
    portion: number,
  ) {
    this.allowance = new VerificationBudget(behaviour, portion);
    this.looks = new EditInspections(behaviour, this.allowance);
    this.known = new Set(flawsOf(examination).map(flawId));
    this.covered = new Set(examination.covered);
    this.shown = new Set(examination.shown);
  }

  /** Cutting a part out of a design can itself make a flaw, such as a table that nothing writes. */
  private readonly flawsOfCut = memoised((design: Design) => {
    const behaviour = unobserved(design, this.behaviour.lab.budget);
    return new Set(flawsOf(examine({ design, behaviour })).map(flawId));
  });

  private isNew(other: Violation, flaw: Violation): boolean {
    const id = flawId(other);
    const isSerious = isAtLeast(other.severity, flaw.severity) || isAtLeast(other.severity, "high");
    return isSerious && !this.known.has(id) && (!this.covered.has(id) || isSameRace(flaw, other));
  }

  /** Whether the flaws so far refute an edit. What some run showed before it may only await the race that covers it. */
  private refuting(flaw: Violation, isHarm: Test): (flaws: readonly Violation[]) => boolean {
    return (flaws) => persists(flaw, flaws) || flaws.some((other) => !this.shown.has(flawId(other)) && isHarm(other));
  }

  /** The old starts were reached by the old steps. Where the new ones lead to other data, the flaw may be in that. */
  private isGoneAfresh(flaw: Violation, edit: Edit, whole: Neighbourhood, narrow: Neighbourhood, aim: Aim): boolean {
    // Whatever cancels or renews a wait has a part in a timer's start, and none in its timeline.
    const hasTimers = narrow.design.operations.some(({ steps }) => allSteps(steps).some(isDelayed));
    const isWhole = hasTimers || whole.design.operations.length <= MOST_OPERATIONS_AFRESH;
    if (!isWhole && leadsToSameData(this.behaviour.lab.design, flaw, edit)) return true;
    const { flaws, isComplete } = isWhole ? this.looks.afresh(whole, edit) : this.looks.afresh(narrow, edit, aim);
    return !persists(flaw, flaws) && (isComplete || !this.behaviour.isRationed);
  }

  /** All that the verdict on an edit depends on. */
  private contentOf(flaw: Violation, edit: Edit, whole: Neighbourhood, narrow: Neighbourhood): unknown {
    const { behaviour, allowance } = this;
    const { title, unstated, stores = [], ...part } = whole.design;
    const raced = raceShowing(flaw);
    // A finding near something that was not read weighs less.
    const lines = part.unread.length > 0 ? JSON.stringify([part.unread, part.operations, part.entities]) : "";
    return [
      [flawId(flaw), flaw.severity, flaw.site.cause, flaw.flawedTrials?.map(({ start, calls }) => [start, calls])],
      [raced?.start, raced?.calls, raced?.world.refusals],
      [contentOf(edit), contentOf([part, [...stores]]), lines],
      [[...whole.focus], narrow.design.operations.map(({ name }) => name), aimAt(behaviour.lab.design, flaw, edit)],
      startsContent(behaviour, part.operations),
      [[...this.known], [...this.covered], [...this.shown]],
      [behaviour.requests, behaviour.lab.budget.maxStates, allowance.statesForRaces, allowance.reaches(whole)],
    ];
  }

  judge(flaw: Violation, edit: Edit, isThorough: boolean): Judgement {
    const { behaviour, allowance } = this;
    if (!isThorough && allowance.isSpentFor(flaw)) return "unproven";
    if (!isThorough && !keepsSequences(behaviour, flaw, edit)) return "harmful";
    const whole = neighbourhoodOf(behaviour, flaw, edit, false);
    const narrow = flaw.story ? neighbourhoodOf(behaviour, flaw, edit, true) : whole;
    allowance.noteTry(flaw, whole.design);
    if (!allowance.reaches(narrow)) return "unproven";
    const reaudit = (): Judgement => this.reaudit(flaw, edit, whole, narrow, isThorough);
    // Any word of a reading may change what a finding weighs.
    if (behaviour.lab.design.reading) return reaudit();
    const content = (): unknown => [this.contentOf(flaw, edit, whole, narrow), isThorough];
    return behaviour.kept.recall(behaviour.lab, content, reaudit);
  }

  /** The cheapest refutation is tried first, and the first that holds ends the work. */
  private reaudit(
    flaw: Violation,
    edit: Edit,
    whole: Neighbourhood,
    narrow: Neighbourhood,
    isThorough: boolean,
  ): Judgement {
    const { behaviour, allowance, looks } = this;
    if (!isThorough && looks.showsAgain(whole, edit, flaw)) return "refuted";
    const aim = aimAt(behaviour.lab.design, flaw, edit);
    const order = { lead: racersOf(flaw.site).map(({ name }) => name), first: aim.among, isThorough };
    const unlessHarmful = (isComplete: boolean): Judgement => (isThorough || isComplete ? "unproven" : "refuted");
    // Where most of the start data would be for other operations than the flaw's own, those are looked at by themselves.
    if (narrow.design.operations.length * 2 < whole.focus.size || !allowance.reaches(whole)) {
      const isHarm: Test = (other) => other.flawedTrials !== undefined && this.isNew(other, flaw);
      const isEnough = this.refuting(flaw, isHarm);
      const { flaws, isComplete } = looks.again(narrow, edit, aim).run(order, isEnough);
      if (isEnough(flaws) || !allowance.reaches(whole))
        return flaws.some(isHarm) ? "harmful" : unlessHarmful(isComplete);
    }
    const look = looks.again(whole, edit);
    const isHarm: Test = (other) => this.isNew(other, flaw) && !this.flawsOfCut(whole.design).has(flawId(other));
    if (!isThorough && !behavesAlike(behaviour, look.start, flaw, whole.focus)) return "refuted";
    const { flaws, isComplete } = look.run(order, isThorough ? (): boolean => true : this.refuting(flaw, isHarm));
    if (flaws.some(isHarm)) return "harmful";
    if (isThorough || persists(flaw, flaws)) return unlessHarmful(isComplete);
    return isComplete && (!flaw.story || this.isGoneAfresh(flaw, edit, whole, narrow, aim)) ? "verified" : "unproven";
  }
}

/**
 * Audits the part of the design that an edit touches, with the edit made. The flaw must be gone, with nothing as bad
 * and nothing new at high or above in its place, and requests must do what they did, alone and one after another.
 */
export function verifier({ behaviour }: Explored, examination: Examination, portion = 1): Verify {
  const own = new Verifier(behaviour, examination, portion);
  return (flaw, edit, isThorough = false) => own.judge(flaw, edit, isThorough);
}
