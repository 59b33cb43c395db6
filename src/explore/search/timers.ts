import { memoised } from "../../model/collections.js";
import { INSTANT, waitUntil } from "../../simulate/clock.js";
import type { Move } from "../../simulate/events.js";
import type { Program } from "../../simulate/program/types.js";
import { isTimer, lapsOf, timersIn } from "../../simulate/queues.js";
import { type Actor, isInFlight, type Message, type World, worldWith } from "../../simulate/world.js";
import { allExpressions } from "../../sql/walk.js";
import type { Policy } from "./policy.js";

/** Delayed messages in a search. One comes when its time does, whatever else is waiting or under way. */

/** Later deadlines, and the next laps of a job that sends itself, come one at a time while the system settles. */
const MOST_JUMPS = 2;

const addsToNow = memoised(({ instructions }: Program): boolean =>
  instructions.some(
    ({ statement }) =>
      statement && statement.kind !== "select" && allExpressions(statement).some(({ kind }) => kind === "interval"),
  ),
);

/** It has worked out a deadline from the clock, so it cannot be taken to have begun just before the next is due. */
function hasSetTime({ now, attempt }: Actor): boolean {
  return now !== undefined && addsToNow(attempt.program);
}

/** The clock reaches the next message's time. Under way since that wait began, an actor has stalled, which is a fault. */
export function nextDeadline(world: World, { overlap, requestsFirst }: Policy): Move[] {
  const { jumps = 0 } = world;
  const next = jumps < MOST_JUMPS ? timersIn(world).find(({ dueAt = 0 }) => dueAt > world.clock) : undefined;
  const dueAt = next && lapsOf(next) === 0 ? next.dueAt : undefined;
  const running = world.actors.filter(isInFlight);
  if (dueAt === undefined || running.length >= overlap) return [];
  if (requestsFirst && world.actors.some(({ phase }) => phase.kind === "new")) return [];
  const move = waitUntil(worldWith(world, { jumps: jumps + 1 }), dueAt);
  const stalled = running.find(
    (actor) => (actor.stallsAt ?? Number.POSITIVE_INFINITY) <= dueAt + INSTANT || hasSetTime(actor),
  );
  if (!stalled) return [move];
  if (world.fault) return [];
  const fault = { kind: "fault", fault: "expiry", by: stalled.attempt } as const;
  return [{ world: worldWith(move.world, { fault: "expiry" }), events: [fault, ...move.events.slice(1)] }];
}

/** Of the messages that are due, those that come next where all goes in order: the oldest, and the earliest timer. */
export function inTheirOrder(due: readonly Message[], oldestOf: (plain: readonly Message[]) => Message[]): Message[] {
  const timers = timersIn({ messages: due });
  if (timers.length === 0) return oldestOf(due);
  const earliest = timers.filter(({ fields }) => fields === timers[0]?.fields);
  return [...oldestOf(due.filter((message) => !timers.includes(message))), ...earliest];
}

/** The delivery of a timer while one that was due well before it still waits. That takes a backlog, which is a fault. */
export function overtaking(world: World, due: readonly Message[], message: Message, moves: Move[]): Move[] {
  const [first] = isTimer(message) ? timersIn({ messages: due }) : [];
  if (!first || (message.dueAt ?? 0) - (first.dueAt ?? 0) < INSTANT) return moves;
  const fault = { kind: "fault", fault: "expiry", heldUp: first.queue } as const;
  return world.fault
    ? []
    : moves.map(({ world: after, events }) => ({
        world: worldWith(after, { fault: "expiry" }),
        events: [fault, ...events],
      }));
}
