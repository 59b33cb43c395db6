import { pollWindows } from "../analysis/poll-windows.js";
import { memoised } from "../model/collections.js";
import type { Operation } from "../model/design.js";
import { allSteps } from "../model/steps.js";
import { INSTANT } from "../simulate/clock.js";
import type { Machine } from "../simulate/machine.js";
import { agesOf, passTime } from "../simulate/outside-events.js";
import { isInFlight, type World } from "../simulate/world.js";
import { isIdleIn } from "./idle-polls.js";
import type { Trail } from "./observed/trail.js";
import { wholeView } from "./outcome/view.js";
import { drain, hang, runOperation } from "./run.js";
import { extend } from "./search/search.js";
import { lastDeliveries, outwait } from "./waits.js";

const MOST_ROUNDS = 8;
/** One deadline's passing can set another. Every run ends at the same time, so a schedule recurs as often in each. */
const WAITS = 3;
const ANSWERS_TRIED = 3;
const SHORT_WAITS = 4;

const asksExternal = memoised(({ steps }: Operation): boolean =>
  allSteps(steps).some((step) => step.kind === "call" && step.result !== undefined),
);

function standingIn({ effects }: World): number {
  return effects.reduce((count, { stands }) => count + Number(stands), 0);
}

/** Whether two worlds hold the same data, effects and number of messages. */
function areAlike({ design }: Machine, a: World, b: World): boolean {
  if (a.messages.length !== b.messages.length || standingIn(a) !== standingIn(b)) return false;
  const isUntouched =
    a.database.committed === b.database.committed &&
    a.cells === b.cells &&
    a.effects === b.effects &&
    a.messages === b.messages;
  return isUntouched || wholeView(design, a).key === wholeView(design, b).key;
}

/** A poll that waits for an external's answer gets, sooner or later, one that lets it go on. */
function pollOnce(machine: Machine, trail: Trail, poll: Operation, instance: number): Trail {
  const hasMessages = trail.world.messages.some(({ consumer }) => consumer !== undefined);
  if (!hasMessages && isIdleIn(machine, poll, trail.world)) return trail;
  for (let answer = 0; answer < (asksExternal(poll) ? ANSWERS_TRIED : 1); answer++) {
    const after = drain(
      machine,
      runOperation(machine, trail, poll, {}, instance, { choose: (count) => answer % count }),
    );
    if (!areAlike(machine, after.world, trail.world)) return after;
  }
  // One that found nothing to do is no part of the story.
  return trail;
}

/** Runs each poll on each instance where that matters, with the consumers of what it publishes. */
function round(machine: Machine, from: Trail, polls: readonly Operation[]): Trail {
  let trail = drain(machine, from);
  for (const poll of polls) {
    for (const instance of machine.instancesFor(machine.programOf(poll)))
      trail = pollOnce(machine, trail, poll, instance);
  }
  return trail;
}

function untilQuiet(machine: Machine, from: Trail, polls: readonly Operation[]): Trail {
  let trail = from;
  for (let count = 0; count < MOST_ROUNDS; count++) {
    const after = round(machine, trail, polls);
    if (areAlike(machine, after.world, trail.world)) return count === 0 ? after : trail;
    trail = after;
  }
  return trail;
}

/** A poll that looks again after a minute does so many times before the week that it allows is over. */
function throughShortWindows(
  machine: Machine,
  from: Trail,
  polls: readonly Operation[],
  quiet: (trail: Trail) => Trail,
): Trail {
  let trail = from;
  for (const length of pollWindows(polls).slice(0, -1)) {
    for (let count = 0; count < SHORT_WAITS; count++) {
      const later = quiet(extend(trail, passTime(machine, trail.world, length + INSTANT)));
      if (areAlike(machine, later.world, trail.world)) break;
      trail = later;
    }
  }
  return trail;
}

/**
 * Drains the queues, lets delays, locks and deadlines pass, and runs the polls until nothing changes. With `isGradual`,
 * the polls' shorter waits pass first.
 */
export function settle(machine: Machine, from: Trail, polls: readonly Operation[], isGradual = false): Trail {
  let trail = from;
  for (const actor of from.world.actors.filter(isInFlight)) trail = hang(machine, trail, trail.world, actor);
  const isWaiting = ({ messages, abandonedLocks }: World): boolean =>
    abandonedLocks.length > 0 || messages.some(({ consumer }) => consumer !== undefined);
  if (polls.length === 0 && !isWaiting(trail.world)) return trail;
  const rest = (at: Trail): Trail => untilQuiet(machine, at, polls);
  const quiet = (at: Trail): Trail => outwait(machine, rest(at), rest);
  trail = quiet(trail);
  if (isGradual) trail = throughShortWindows(machine, trail, polls, quiet);
  while (agesOf(trail.world) < WAITS && (polls.length > 0 || isWaiting(trail.world))) {
    const later = quiet(extend(trail, passTime(machine, trail.world)));
    const freedLock = later.world.abandonedLocks.length < trail.world.abandonedLocks.length;
    if (!freedLock && areAlike(machine, later.world, trail.world)) break;
    trail = later;
  }
  const givenUp = lastDeliveries(machine, trail);
  return givenUp ? quiet(givenUp) : trail;
}
