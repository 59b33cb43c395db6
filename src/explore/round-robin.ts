import type { Operation } from "../model/design.js";
import type { Trial } from "./experiments/trial.js";
import type { Lab } from "./prepared-design.js";

/** The races from one start. */
export type Lineup = () => Trial[];

/** The races of some operations, by their start. The likeliest start comes first. */
export type Lineups = (group: readonly Operation[]) => Lineup[];

/** For each so many operations, the groups get as much again. */
const OPERATIONS_PER_SHARE = 100;
/** No one start counts for more than this part of a budget, so that a large search keeps no other from running. */
export const GREATEST_CHARGE = 0.05;
/** Finding the starts of two small operations takes more states than racing them, and must not crowd the races out. */
const CHARGE_FOR_FINDING = 0.2;

/** Some operations, with the starts that they have left. Those are found when their first turn comes. */
export interface BudgetTurn {
  readonly group: readonly Operation[];
  readonly lineups: () => Lineup[];
  readonly isFirst: boolean;
}

export function firstTurns(groups: readonly (readonly Operation[])[], lineupsOf: Lineups): BudgetTurn[] {
  return groups.map((group) => ({ group, lineups: () => lineupsOf(group), isFirst: true }));
}

interface Shares {
  /** How many groups had their first turn. */
  readonly started: number;
  /** Those of which some start was not raced. */
  readonly unfinished: readonly BudgetTurn[];
  /** It was `mustPause` that ended the turns. */
  readonly isPaused: boolean;
}

/** Races every group from its likeliest start before any from its second, until `budgets` searches' worth is spent. */
export function takeTurnsAtBudget(
  { budget, design }: Lab,
  first: readonly BudgetTurn[],
  race: (trials: readonly Trial[]) => void,
  budgets: number,
  mustPause = (): boolean => false,
): Shares {
  let left = budget.sharedStates * budgets * (1 + design.operations.length / OPERATIONS_PER_SHARE);
  const turns = [...first];
  let taken = 0;
  for (const { group, lineups } of turns) {
    if (left <= 0 || budget.isLate || mustPause()) break;
    const before = budget.states;
    const [next, ...rest] = lineups();
    const finding = budget.states - before;
    race(next?.() ?? []);
    const racing = budget.states - before - finding;
    if (rest.length > 0) turns.push({ group, lineups: () => rest, isFirst: false });
    left -= Math.min(racing + finding * CHARGE_FOR_FINDING, budget.sharedStates * GREATEST_CHARGE);
    taken++;
  }
  const started = turns.slice(0, taken).filter(({ isFirst }) => isFirst).length;
  return { started, unfinished: turns.slice(taken), isPaused: left > 0 && !budget.isLate };
}
