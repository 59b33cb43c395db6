import { isOrdering } from "../../../analysis/dataflow/comparisons.js";
import { partsOf, type Slot } from "../../../analysis/dataflow/slots.js";
import type { Usage } from "../../../analysis/dataflow/usage.js";
import { groupsOf, memoised, remembered } from "../../../model/collections.js";
import { isDelayed } from "../../../model/queues.js";
import { UNIT_MILLISECONDS } from "../../../model/sql.js";
import { allSteps } from "../../../model/steps.js";

/** Which times are unknowns. For any other it is enough to try one that has passed and one that has not. */

function isSent(usage: Usage, slot: Slot): boolean {
  const { kind } = partsOf(slot);
  return kind === "parameter" || (kind === "field" && usage.writesTo(slot).length === 0);
}

/** One operation holds it against two moments, such as now and this time tomorrow. */
export function hasWindow(usage: Usage, slot: Slot): boolean {
  const tests = usage.testsOf(slot).filter((test) => isOrdering(test) && test.right.traits.includes("now"));
  return groupsOf(tests, ({ operation }) => operation?.name ?? "").some(
    (own) => own.length > 1 && own.some(({ left, right }) => [...left.traits, ...right.traits].includes("interval")),
  );
}

/** A time that goes with a delayed message cannot be changed without it. The clock gets there by itself. */
export function hasTimer(usage: Usage, slot: Slot): boolean {
  return usage.writesTo(slot).some(({ operation }) => allSteps(operation.steps).some(isDelayed));
}

/** The milliseconds by which the solver moves a time. Undefined for any slot that holds no such time. */
export function timeStepOf(usage: Usage, slot: Slot): number | undefined {
  const { kind, slots } = usage.domainOf(slot);
  if (kind !== "time" || slots.some((one) => hasTimer(usage, one))) return undefined;
  const isOrdered = slots.some((one) => usage.isMonotonic(one) || usage.testsOf(one).some(isOrdering));
  if (!slots.some((one) => (isOrdered && isSent(usage, one)) || hasWindow(usage, one))) return undefined;
  const isDate = slots.some((one) => /^date$/i.test(usage.columnAt(one)?.type ?? ""));
  return isDate ? UNIT_MILLISECONDS.day : UNIT_MILLISECONDS.minute;
}

const solvedIn = memoised((_: Usage) => new Map<Slot, boolean>());

/** An amount, or a time that is solved for. */
export function isSolvedFor(usage: Usage, slot: Slot): boolean {
  return remembered(solvedIn(usage), slot, () => usage.isAmount(slot) || timeStepOf(usage, slot) !== undefined);
}
