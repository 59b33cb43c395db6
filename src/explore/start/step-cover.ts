/** The best few starts of an operation may all take its longest path. A step off that path must still be raced. */
import type { Step } from "../../model/steps.js";
import type { Event } from "../../simulate/events.js";
import { eventsOf, type Trail } from "../observed/trail.js";
import { isDeed } from "../observed/writes.js";

const MOST_FURTHER = 3;

/** The deed of a transaction is its commit, whichever of its statements have written. */
export function stepsDoneIn(trails: readonly Trail[]): Step[] {
  const does = (event: Event): boolean => isDeed(event) || (event.kind === "sql" && event.answer.changes.length > 0);
  return trails
    .map(eventsOf)
    .flatMap((events) => (events.some(isDeed) ? events : []))
    .flatMap((event) => (does(event) ? (event.step ?? []) : []));
}

/** The chosen, with the first of the rest that does each step which none of those does. Those come second, before a budget can run out. */
export function withEveryStep<Start>(
  chosen: readonly Start[],
  rest: readonly Start[],
  stepsOf: (start: Start) => readonly Step[],
): Start[] {
  if (rest.length === 0) return [...chosen];
  const done = new Set(chosen.flatMap(stepsOf));
  const further: Start[] = [];
  for (const start of rest) {
    const steps = further.length < MOST_FURTHER ? stepsOf(start) : [];
    if (steps.some((step) => !done.has(step))) further.push(start);
    for (const step of steps) done.add(step);
  }
  return chosen.toSpliced(1, 0, ...further);
}
