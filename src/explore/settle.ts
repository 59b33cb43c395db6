import type { Operation } from "../model/design.js";
import { allSteps } from "../model/steps.js";
import type { Machine } from "../simulate/machine.js";
import { agesOf, passTime } from "../simulate/outside.js";
import { isInFlight, type World } from "../simulate/world.js";
import { wholeView } from "./outcome/view.js";
import { drain, hang, runOperation } from "./run.js";
import { extend, type Trail } from "./search/search.js";

const MOST_ROUNDS = 8;
/** One deadline's passing can set another. Every run ends at the same time, so a schedule recurs as often in each. */
const WAITS = 3;
const ANSWERS_TRIED = 3;

function pendingKey(machine: Machine, world: World): string {
  return wholeView(machine.design, world).key + world.messages.length;
}

/** A poll that waits for an external's answer gets, sooner or later, one that lets it go on. */
function pollOnce(machine: Machine, trail: Trail, poll: Operation, instance: number): Trail {
  const asks = allSteps(poll.steps).some((step) => step.kind === "call" && step.result !== undefined);
  for (let answer = 0; answer < (asks ? ANSWERS_TRIED : 1); answer++) {
    const after = drain(
      machine,
      runOperation(machine, trail, poll, {}, instance, { choose: (count) => answer % count }),
    );
    if (pendingKey(machine, after.world) !== pendingKey(machine, trail.world)) return after;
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
    if (pendingKey(machine, after.world) === pendingKey(machine, trail.world)) return count === 0 ? after : trail;
    trail = after;
  }
  return trail;
}

/** Drains the queues, lets locks and deadlines pass, and runs the polls until nothing changes. */
export function settle(machine: Machine, from: Trail, polls: readonly Operation[]): Trail {
  let trail = from;
  for (const actor of from.world.actors.filter(isInFlight)) trail = hang(machine, trail, trail.world, actor);
  const isWaiting = ({ messages, abandonedLocks }: World): boolean =>
    abandonedLocks.length > 0 || messages.some(({ consumer }) => consumer !== undefined);
  if (polls.length === 0 && !isWaiting(trail.world)) return trail;
  trail = untilQuiet(machine, trail, polls);
  while (agesOf(trail.world) < WAITS && (polls.length > 0 || isWaiting(trail.world))) {
    const later = untilQuiet(machine, extend(trail, passTime(machine, trail.world)), polls);
    const freedLock = later.world.abandonedLocks.length < trail.world.abandonedLocks.length;
    if (!freedLock && pendingKey(machine, later.world) === pendingKey(machine, trail.world)) break;
    trail = later;
  }
  return trail;
}
