/** A race as plain data: how to write one down, and how to run it again. */

import { Conflicts } from "../analysis/access/conflicts.js";
import { unique } from "../model/collections.js";
import type { Operation, Scenario } from "../model/design.js";
import type { Race } from "../model/report.js";
import { deliver, retried } from "../simulate/actors.js";
import { abort, advance, eachChoice } from "../simulate/advance.js";
import type { Move } from "../simulate/events.js";
import type { Machine } from "../simulate/machine.js";
import { timersIn } from "../simulate/queues.js";
import type { TurnOptions } from "../simulate/turn.js";
import { type Actor, isInFlight, type World } from "../simulate/world.js";
import { movesOf, startOf, type Trail } from "./observed/trail.js";
import { extend, trailFrom } from "./search/search.js";
import { deadlockedIn, messagesDue, willRetry, wokenIn } from "./search/system.js";
import { keyMaker } from "./search/world-key.js";
import { settle } from "./settle.js";
import { isWorld, type Start, seated, worldOf } from "./start/data/world.js";
import { dataOf } from "./start/data/world-to-data.js";

function actorAt(world: World, seat: number): Actor | undefined {
  return world.actors.find(({ attempt }) => attempt.seat === seat);
}

/** The next move of the request in a seat; undefined when it has none to make now. */
function moveOf(
  machine: Machine,
  world: World,
  seat: number,
  instance: number,
  options: TurnOptions,
): Move | undefined {
  const actor = actorAt(world, seat);
  if (!actor) {
    const message = messagesDue(machine, world).find((other) => other.seat === seat);
    const handed = message && deliver(machine, world, message, instance);
    return handed && advance(machine, handed.world, handed.actor, options);
  }
  if (actor.phase.kind === "ended")
    return willRetry(actor) ? advance(machine, world, retried(actor), options) : undefined;
  if (actor.phase.kind !== "waiting") return advance(machine, world, actor, options);
  if (deadlockedIn(machine, world).includes(actor)) return abort(machine, world, actor, options);
  return wokenIn(machine, world).includes(actor) ? advance(machine, world, actor, options) : undefined;
}

/** What each open choice came to in a move that was made. */
function choicesIn(machine: Machine, { previous, world, events }: Trail, splitCommits: boolean): number[] {
  const { seat = 0, instance = 0 } = events[0]?.by ?? {};
  const keyOf = keyMaker(machine, { overlap: 1, unreduced: true });
  let found: number[] | undefined;
  eachChoice((ask) => {
    const picks: number[] = [];
    const choose = (count: number): number => {
      const pick = ask(count);
      picks.push(pick);
      return pick;
    };
    const move = previous && moveOf(machine, previous.world, seat, instance, { choose, splitCommits });
    if (move && keyOf(move.world) === keyOf(world)) found ??= picks;
    return move;
  });
  return found ?? [];
}

/**
 * The race that a trail from seated requests shows. Undefined when a fault strikes in it, or when something other
 * than those requests moves before they have all ended or overlaps after that.
 */
export function raceOf(machine: Machine, trail: Trail): Race | undefined {
  const start = startOf(trail);
  const all = movesOf(trail).filter(({ events }) => events.length > 0);
  const moves = all.slice(0, all.findLastIndex(({ events }) => events[0]?.by?.seat !== undefined) + 1);
  const attempts = moves.flatMap(({ events }) => (events[0]?.by?.seat === undefined ? [] : events[0].by));
  // A race is replayed without a clock, and a message at a time.
  if (timersIn(start).length > 0 || attempts.some(({ batch = [] }) => batch.length > 1)) return undefined;
  if (start.refusals.length > 0) return undefined;
  if (trail.world.fault !== undefined || attempts.length < moves.length || moves.length === 0) return undefined;
  // What follows the requests is replayed one actor at a time.
  if (all.slice(moves.length).some(({ world }) => world.actors.filter(isInFlight).length > 1)) return undefined;
  const instanceAt = (seat: number): number => attempts.find((attempt) => attempt.seat === seat)?.instance ?? 0;
  const requests = [
    ...start.actors.map(({ attempt: { seat = 0, program, params } }) => ({
      seat,
      operation: program.operation.name,
      params,
    })),
    ...start.messages.map(({ seat = 0, consumer = "", fields }) => ({ seat, operation: consumer, params: fields })),
  ]
    .sort((a, b) => a.seat - b.seat)
    .map(({ seat, ...request }) => ({ ...request, instance: instanceAt(seat) }));
  const splitCommits = moves.some(({ world }) => world.actors.some(({ phase }) => phase.kind === "committing"));
  const given: Start = { ...dataOf(start), effects: start.effects };
  const choices = moves.map((move) => choicesIn(machine, move, splitCommits));
  return { given, requests, schedule: attempts.map(({ seat = 0 }) => seat), choices, splitCommits };
}

/** The requests' operations, and all that those set off. */
export function operationsIn(machine: Machine, { requests }: Pick<Scenario, "requests">): Operation[] {
  const requested = unique(requests.map(({ operation }) => machine.program(operation).operation));
  return unique([...requested, ...requested.flatMap(new Conflicts(machine.design).downstreamOf)]);
}

/** The world just before a race; undefined when its rows break a constraint. */
export function startOfRace(machine: Machine, { given, requests }: Race): World | undefined {
  const world = worldOf(machine, given);
  return isWorld(world) ? seated(machine, world, requests) : undefined;
}

/**
 * Follows a schedule, and then lets everything settle. The design or the database need not be the one that the
 * schedule was made for: a request that cannot move loses its turn, and those left over take turns until they end.
 */
export function runRace(machine: Machine, start: World, race: Race): Trail {
  const { requests, schedule, choices = [], splitCommits = false } = race;
  let trail = trailFrom(start);
  const take = (seat: number, picks: readonly number[] = []): boolean => {
    let asked = 0;
    const choose = (count: number): number => Math.min(picks[asked++] ?? 0, count - 1);
    const move = moveOf(machine, trail.world, seat, requests[seat]?.instance ?? 0, { choose, splitCommits });
    if (move) trail = extend(trail, move);
    return move !== undefined;
  };
  // A deadlock is ended, and a woken statement goes on, before anything else happens.
  const urgent = (): number[] => {
    const victims = deadlockedIn(machine, trail.world);
    const actors = victims.length > 0 ? victims : wokenIn(machine, trail.world);
    return actors.map(({ attempt }) => attempt.seat ?? 0);
  };
  const yieldTo = (seat?: number): void => {
    for (let due = urgent(); due[0] !== undefined && !due.includes(seat ?? -1); due = urgent()) take(due[0]);
  };
  for (const [at, seat] of schedule.entries()) {
    yieldTo(seat);
    take(seat, choices[at]);
  }
  const takeLeftOver = (seat: number): boolean => {
    yieldTo();
    return actorAt(trail.world, seat)?.phase.kind !== "ended" && take(seat);
  };
  for (let goesOn = true; goesOn; ) {
    const moved = [...requests.keys()].filter(takeLeftOver);
    goesOn = moved.length > 0 || urgent().length > 0;
  }
  const polls = operationsIn(machine, race).filter(({ trigger }) => trigger.kind === "poll");
  return settle(machine, trail, polls);
}
