/**
 * Lipton's reduction for the steps that leave the database. A call that nobody looks up or undoes can be put off past
 * whatever others do next. A message to a queue that keeps no order can be sent before they do it.
 */

import { orderedFamilyOf } from "../../analysis/access/conflicts.js";
import { memoised } from "../../model/collections.js";
import { type Design, named } from "../../model/design.js";
import { hasLanes } from "../../model/queues.js";
import { allSteps, expressionsOfStep, type Step } from "../../model/steps.js";
import { featuresOf } from "../../simulate/database/features.js";
import type { Event, Move } from "../../simulate/events.js";
import type { Program } from "../../simulate/program/types.js";
import type { Actor } from "../../simulate/world.js";
import { allExpressions } from "../../sql/walk.js";
import { LOCAL_EVENTS } from "./merged-steps.js";

const readsClock = memoised((step: Step): boolean =>
  expressionsOfStep(step)
    .flatMap(allExpressions)
    .some((expr) => expr.kind === "call" && expr.name === "now"),
);

const readsClockOutsideSql = memoised(({ operation }: Program): boolean => allSteps(operation.steps).some(readsClock));

const isCall = ({ kind }: Event): boolean => kind === "call";

/** A move with nothing in it that others could notice but a call. Calls under one key must agree: see `mixesUpKeys`. */
export function isLoneCall(design: Design, events: readonly Event[]): boolean {
  if (!events.some(isCall)) return false;
  for (const event of events) {
    const isQuiet =
      event.kind === "call"
        ? orderedFamilyOf(event.effect.external, design) === undefined
        : LOCAL_EVENTS.has(event.kind);
    if (!isQuiet || (event.step && readsClock(event.step))) return false;
  }
  return true;
}

/**
 * Whether a move repeats the key of a call with other arguments, so that it matters which came first. A search that
 * puts calls off is sure to make such a move if any run does, since all calls before the first one agree.
 */
export function mixesUpKeys({ events, world }: Move): boolean {
  for (const event of events) {
    if (event.kind !== "call" || event.result !== "repeat") continue;
    const { external, key, args } = event.effect;
    const first = world.effects.find((effect) => effect.external === external && effect.key === key);
    if (first?.args.length !== args.length || first.args.some((arg, at) => arg !== args[at])) return true;
  }
  return false;
}

/** Its next move only gives others more to do. It may end with it, so it must hold nothing that they could see. */
export function onlyPublishesNext(
  design: Design,
  { attempt: { program }, pc, phase, transaction, locks }: Actor,
): boolean {
  const step = program.instructions[pc]?.step;
  return (
    step?.kind === "publish" &&
    phase.kind === "running" &&
    !transaction &&
    locks.length === 0 &&
    !hasLanes(named(design.queues, step.queue)) &&
    !featuresOf(design.operations).connectionLocks &&
    !readsClockOutsideSql(program)
  );
}
