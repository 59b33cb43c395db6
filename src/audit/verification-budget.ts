/** How much may be spent on verifying the fixes of one audit. */
import type { Violation } from "../checks/rule.js";
import type { Behaviour } from "../explore/behaviour.js";
import type { Design } from "../model/design.js";
import type { Neighbourhood } from "./affected-part.js";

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

export class VerificationBudget {
  private readonly audited: number;
  private readonly allowance: number;
  private readonly tried = new Set<Violation | Violation["rule"]>();
  private structure = 0;

  constructor(
    private readonly behaviour: Behaviour,
    portion: number,
  ) {
    const { budget, design } = behaviour.lab;
    const audited = budget.states;
    const most = budget.sharedStates * GREATEST_SHARE + design.operations.length * STATES_PER_OPERATION;
    const usual = Math.max(LEAST_STATES, Math.min(audited * STATES_PER_AUDITED_STATE, most));
    const ration = Math.max(most * RATIONED_PART * portion, budget.sharedStates * PART_OF_A_QUICK_AUDIT - audited);
    [this.audited, this.allowance] = [audited, behaviour.isRationed ? Math.min(usual, ration) : usual];
  }

  private get spent(): number {
    return this.behaviour.lab.budget.states - this.audited;
  }

  /**
   * A flaw's first edit may go past the allowance, so that a hard flaw does not starve the easy ones after it. Nor may
   * many flaws of one rule starve the only one of another.
   */
  isSpentFor(flaw: Violation): boolean {
    const isOver = this.tried.has(flaw.rule) && this.spent > this.allowance * (this.tried.has(flaw) ? 1 : 2);
    return isOver || this.structure > MOST_STRUCTURE || this.behaviour.lab.budget.isLate;
  }

  noteTry(flaw: Violation, part: Design): void {
    this.tried.add(flaw).add(flaw.rule);
    this.structure += structureOf(part);
  }

  /** For the races of the next look. Undefined where only the usual budgets hold. */
  get statesForRaces(): number | undefined {
    return this.behaviour.isRationed ? Math.max(LEAST_FOR_A_LOOK, this.allowance - this.spent / 4) : undefined;
  }

  /** What the audit could not finish with its larger ration, a look at a large part cannot either. */
  reaches({ design, isAloneOnly, focus }: Neighbourhood): boolean {
    const { isRationed, cuts } = this.behaviour;
    if (!isRationed || isAloneOnly || design.operations.length <= MOST_OPERATIONS_WHEN_OVERDRAWN) return true;
    const wasCut = cuts.some(({ operations }) => operations.some(({ name }) => focus.has(name)));
    return !wasCut && this.spent <= this.allowance * 1.5;
  }
}
