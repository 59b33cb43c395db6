import type { Violation } from "../checks/rule.js";
import { type Aim, unobserved } from "../explore/behaviour.js";
import { type Design, isAtLeast } from "../model/design.js";
import type { Edit } from "../model/edit.js";
import { isDelayed } from "../model/queues.js";
import { allSteps } from "../model/steps.js";
import { involvedIn, type Neighbourhood, neighbourhoodOf } from "./affected-part.js";
import { type EditInspection, EditInspections, flawsOf } from "./edit-inspections.js";
import { behavesAlike } from "./equivalence.js";
import { type Examination, type Explored, examine, flawId } from "./examine.js";
import { keepsSequences } from "./sequences.js";

/** In a larger part, only the flaw's own operations get new start data. */
const MOST_OPERATIONS_AFRESH = 2;
/** After an audit of this many states, a quick first look always pays. */
const STATES_WORTH_A_FIRST_LOOK = 20_000;
/** Tables, states and transitions over all verifications. Without it, many flaws in one huge part cost their square. */
const MOST_STRUCTURE = 40_000;
/** All verifications together may visit this many states, or this many for each that the audit itself did. */
const LEAST_STATES = 20_000;
const STATES_PER_AUDITED_STATE = 2;
/** A slow audit must not grow several times slower: at most this part of a search's budget, and more for a large design. */
const GREATEST_SHARE = 0.4;
const STATES_PER_OPERATION = 200;
/** Of that, where the design has other versions to run as well. No one look may then take it all. */
const RATIONED_PART = 0.45;
/** Or what the audit so far has left of this part of a search's budget, if that is more. */
const PART_OF_A_QUICK_AUDIT = 0.75;
const LEAST_FOR_A_LOOK = 2000;
const MOST_OPERATIONS_WHEN_OVERDRAWN = 4;

function structureOf({ entities }: Design): number {
  const lifecycles = entities.flatMap((entity) => entity.lifecycles);
  return lifecycles.reduce((sum, { states, transitions }) => sum + states.length + transitions.length, entities.length);
}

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

/** A harmful edit is never shown. One that is merely unproven may be, where nothing better is known. */
export type Judgement = "verified" | "unproven" | "harmful";

/**
 * Audits the part of the design that an edit touches, with the edit made. The flaw must be gone, with nothing as bad
 * and nothing new at high or above in its place, and requests must do what they did, alone and one after another.
 */
export function verifier(
  { behaviour }: Explored,
  examination: Examination,
  portion = 1,
): (flaw: Violation, edit: Edit) => Judgement {
  const { budget } = behaviour.lab;
  const known = new Set(flawsOf(examination).map(flawId));
  const covered = new Set(examination.covered);
  const audited = budget.states;
  const most = budget.sharedStates * GREATEST_SHARE + behaviour.lab.design.operations.length * STATES_PER_OPERATION;
  const usual = Math.max(LEAST_STATES, Math.min(audited * STATES_PER_AUDITED_STATE, most));
  const ration = Math.max(most * RATIONED_PART * portion, budget.sharedStates * PART_OF_A_QUICK_AUDIT - audited);
  const allowance = behaviour.isRationed ? Math.min(usual, ration) : usual;
  const statesForRaces = (): number | undefined =>
    behaviour.isRationed ? Math.max(LEAST_FOR_A_LOOK, allowance - (budget.states - audited) / 4) : undefined;
  // Each flaw's first edit may go past the allowance, so that a hard flaw does not starve the easy ones after it.
  const tried = new Set<Violation>();
  // Nor may many flaws of one rule starve the only one of another.
  const rulesTried = new Set<Violation["rule"]>();
  const looks = new EditInspections(behaviour, statesForRaces);
  let structure = 0;
  const isOverdrawn = (): boolean => behaviour.isRationed && budget.states - audited > allowance * 1.5;
  const isLarge = ({ design, isAloneOnly }: Neighbourhood): boolean =>
    !isAloneOnly && design.operations.length > MOST_OPERATIONS_WHEN_OVERDRAWN;
  // What the audit could not finish with its larger ration, a look cannot either.
  const isOutOfReach = (whole: Neighbourhood, looked = whole): boolean =>
    behaviour.isRationed &&
    isLarge(looked) &&
    (isOverdrawn() || behaviour.cuts.some(({ operations }) => operations.some(({ name }) => whole.focus.has(name))));
  const isCutByRation = ({ isComplete }: EditInspection): boolean => behaviour.isRationed && !isComplete;
  const lookAfresh = (whole: Neighbourhood, narrow: Neighbourhood, edit: Edit, aim: Aim): EditInspection => {
    // Whatever cancels or renews a wait has a part in a timer's start, and none in its timeline.
    const hasTimers = narrow.design.operations.some(({ steps }) => allSteps(steps).some(isDelayed));
    const isWhole = hasTimers || whole.design.operations.length <= MOST_OPERATIONS_AFRESH;
    return isWhole ? looks.afresh(whole, edit) : looks.afresh(narrow, edit, aim);
  };
  const reaudit = (flaw: Violation, edit: Edit): Judgement => {
    const persists = (flaws: readonly Violation[]): boolean => flaws.some((other) => flawId(other) === flawId(flaw));
    const isSerious = (other: Violation): boolean =>
      isAtLeast(other.severity, flaw.severity) || isAtLeast(other.severity, "high");
    const isNew = (other: Violation): boolean =>
      isSerious(other) && !known.has(flawId(other)) && (!covered.has(flawId(other)) || isSameRace(flaw, other));
    const whole = neighbourhoodOf(behaviour, flaw, edit, false);
    const { design: part, focus } = whole;
    structure += structureOf(part);
    // Most edits that fail do so on the flaw's own operations, which is cheap to see.
    const narrow = flaw.story ? neighbourhoodOf(behaviour, flaw, edit, true) : whole;
    const aim = aimAt(behaviour.lab.design, flaw, edit);
    if (isOutOfReach(whole, narrow)) return "unproven";
    const isWorthIt =
      narrow.design.operations.length * 2 < part.operations.length ||
      (narrow !== whole && audited > STATES_WORTH_A_FIRST_LOOK);
    const first = isWorthIt ? looks.again(narrow, edit, aim).flaws : [];
    if (first.some((other) => other.flawedTrials && isNew(other))) return "harmful";
    if (persists(first) || isOutOfReach(whole)) return "unproven";

    const { flaws, isComplete, behaviour: after } = looks.again(whole, edit);
    const fresh = flaws.filter(isNew);
    // Cutting a part out of a design can itself make a flaw, such as a table that nothing writes.
    const ofTheCut = new Set(
      fresh.length > 0 ? flawsOf(examine({ design: part, behaviour: unobserved(part, budget) })).map(flawId) : [],
    );
    if (fresh.some((other) => !ofTheCut.has(flawId(other)))) return "harmful";
    const isMended = isComplete && !persists(flaws) && behavesAlike(behaviour, after(), flaw, focus);
    if (!isMended) return "unproven";
    if (!flaw.story) return "verified";
    const anew = lookAfresh(whole, narrow, edit, aim);
    return persists(anew.flaws) || isCutByRation(anew) ? "unproven" : "verified";
  };
  return (flaw, edit) => {
    const isSpent = rulesTried.has(flaw.rule) && budget.states - audited > allowance * (tried.has(flaw) ? 1 : 2);
    if (budget.isLate || structure > MOST_STRUCTURE || isSpent) return "unproven";
    if (!keepsSequences(behaviour, flaw, edit)) return "harmful";
    tried.add(flaw);
    rulesTried.add(flaw.rule);
    return reaudit(flaw, edit);
  };
}
