/** The versions of a design share one budget of races, so that each silence does not add the time of a whole audit. */
import type { Design } from "../model/design.js";
import type { Budget } from "./search/budget.js";

/** How many searches' budgets all the versions share, and as many again for each further so many operations. */
const BUDGETS_OF_ALL_VERSIONS = 1;
const OPERATIONS_PER_SHARE = 20;
/** Where the stated design is judged again, without a rule or an unconfirmed part, most of its races are known. */
const PART_OF_THE_STATED = 0.45;
const PART_OF_ANOTHER_JUDGEMENT = 0.15;
/** However many suppositions there are, none goes without. */
const LEAST_PART = 0.03;
/** The last that is planned leaves something for those that narrow a joint flaw down. */
const LEAST_SHARERS = 1.5;
/** Where start data is cheap, so is all else that a version does, and the suppositions get up to so many budgets more. */
const SPARE_BUDGETS = 1.5;
const WEIGHT_OF_START_DATA = 9;
/** A search that needs more of a ration waits until all others have had their turns. */
const PART_FOR_A_SEARCH = 0.1;
const LEAST_FOR_A_SEARCH = 1500;

/** The states that one look at a design may spend on races, with finding their starts. */
export class Ration {
  private before = 0;
  private openedAt: number | undefined;

  constructor(
    private readonly budget: Budget,
    readonly states: number,
  ) {}

  get spent(): number {
    return this.before + this.budget.states - (this.openedAt ?? this.budget.states);
  }

  /** Whether this part of it is gone. */
  hasSpent(part: number): boolean {
    return this.spent >= this.states * part;
  }

  charge(work: () => void): void {
    this.openedAt = this.budget.states;
    work();
    this.before = this.spent;
    this.openedAt = undefined;
  }

  /** Work that counts only in part, while a charge is open. */
  discounted<Result>(weight: number, work: () => Result): Result {
    const before = this.budget.states;
    const result = work();
    this.before -= (this.budget.states - before) * (1 - weight);
    return result;
  }

  /** The part of a full budget for one search. Few different values keep the results that are stored by it useful. */
  shareFor(isLastTry: boolean): number {
    const states = Math.max(LEAST_FOR_A_SEARCH, isLastTry ? this.states - this.spent : this.states * PART_FOR_A_SEARCH);
    return Math.min(1, 2 ** Math.round(Math.log2(states / this.budget.maxStates)));
  }
}

export class Rations {
  private readonly all: number;
  private readonly given: Ration[] = [];
  /** Each silence alone, and all together. */
  private suppositionsToCome: number;

  constructor(
    private readonly budget: Budget,
    { operations, unstated }: Design,
  ) {
    this.all = budget.sharedStates * BUDGETS_OF_ALL_VERSIONS * Math.max(1, operations.length / OPERATIONS_PER_SHARE);
    const silences = unstated?.silences.length ?? 0;
    this.suppositionsToCome = silences > 1 ? silences + 1 : silences;
  }

  /** What one version leaves unspent goes to the suppositions after it. */
  next(isSupposed: boolean, costOfStartData = Number.POSITIVE_INFINITY): Ration {
    const spare = Math.max(0, this.budget.sharedStates * SPARE_BUDGETS - costOfStartData * WEIGHT_OF_START_DATA);
    const left = this.given.reduce((rest, { spent }) => rest - spent, this.all + spare);
    const ofStated = this.given.length === 0 ? PART_OF_THE_STATED : PART_OF_ANOTHER_JUDGEMENT;
    const states = isSupposed
      ? Math.max(left / Math.max(LEAST_SHARERS, this.suppositionsToCome--), this.all * LEAST_PART)
      : this.all * ofStated;
    const ration = new Ration(this.budget, states);
    this.given.push(ration);
    return ration;
  }
}

/** Whether an audit may have to run it more than once. */
export function hasVersions({ unstated, invariants, scenarios }: Design): boolean {
  return (unstated?.silences.length ?? 0) > 0 || [...invariants, ...scenarios].some(({ implied }) => implied);
}
