import type { Operation } from "../model/design.js";
import type { Trial } from "./experiments/trial.js";
import type { Lab } from "./lab.js";

/** The races of some operations, by their start. The likeliest start comes first. */
export type Lineups = (group: readonly Operation[]) => (() => Trial[])[];

/** For each so many operations, the groups get as much again. */
const OPERATIONS_PER_SHARE = 250;
/** No one start counts for more than this part of a budget, so that a large search keeps no other from running. */
const GREATEST_CHARGE = 0.05;
/** Finding the starts of two small operations takes more states than racing them, and must not crowd the races out. */
const CHARGE_FOR_FINDING = 0.2;

interface Shares {
  readonly started: number;
  /** The groups of which some start was not raced. */
  readonly unfinished: readonly (readonly Operation[])[];
}

/** Races every group from its likeliest start before any from its second, until `budgets` searches' worth is spent. */
export function takeTurnsAtBudget(
  { budget, design }: Lab,
  groups: readonly (readonly Operation[])[],
  lineupsOf: Lineups,
  race: (trials: readonly Trial[]) => void,
  budgets: number,
): Shares {
  let left = budget.sharedStates * budgets * (1 + design.operations.length / OPERATIONS_PER_SHARE);
  const turns: { group: readonly Operation[]; lineups?: ReturnType<Lineups> }[] = groups.map((group) => ({ group }));
  let taken = 0;
  for (const { group, lineups } of turns) {
    if (left <= 0 || budget.isLate) break;
    const before = budget.states;
    const [next, ...rest] = lineups ?? lineupsOf(group);
    const finding = budget.states - before;
    race(next?.() ?? []);
    const racing = budget.states - before - finding;
    if (rest.length > 0) turns.push({ group, lineups: rest });
    left -= Math.min(racing + finding * CHARGE_FOR_FINDING, budget.sharedStates * GREATEST_CHARGE);
    taken++;
  }
  return { started: Math.min(taken, groups.length), unfinished: turns.slice(taken).map(({ group }) => group) };
}
