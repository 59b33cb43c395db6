import { deliver, isDeliverable, retried } from "../../simulate/actors.js";
import { abort, advance, eachChoice } from "../../simulate/advance.js";
import type { Move } from "../../simulate/events.js";
import type { Machine } from "../../simulate/machine.js";
import { expiries } from "../../simulate/outside.js";
import type { Program } from "../../simulate/program/types.js";
import { type Actor, isInFlight, type Message, ownerOfSession, type World } from "../../simulate/world.js";
import { keyMaker, kinOf } from "./key.js";
import type { Policy } from "./policy.js";
import { reducer, traitsOf } from "./reduction.js";
import type { System } from "./search.js";

/** A message that has failed this often waits until the system settles. */
const MOST_DELIVERIES = 2;

/** The actors that wait for each other in the database. */
export function deadlockedIn(machine: Machine, world: World): Actor[] {
  const waits = new Map<number, number[]>();
  for (const { id, phase } of world.actors) {
    if (phase.kind === "waiting")
      waits.set(id, machine.database.waitsFor(world.database, phase.session).map(ownerOfSession));
  }
  return world.actors.filter(({ id }) => {
    const reached = new Set(waits.get(id));
    for (const other of reached) for (const next of waits.get(other) ?? []) reached.add(next);
    return reached.has(id);
  });
}

/** Several actors are under way and none of them can move, whatever may run out later. */
export function isStalled(machine: Machine, world: World): boolean {
  const running = world.actors.filter(isInFlight);
  const isBlocked = (actor: Actor): boolean =>
    actor.phase.kind === "waiting"
      ? !machine.database.woken(world.database).includes(actor.phase.session)
      : eachChoice((choose) => advance(machine, world, actor, { choose, splitCommits: false })).length === 0;
  const awaitsMutex = ({ attempt, pc }: Actor): boolean => attempt.program.instructions[pc]?.step?.kind === "lock";
  return running.length > 1 && running.some(awaitsMutex) && running.every(isBlocked);
}

export function messagesDue(machine: Machine, world: World): Message[] {
  return world.messages.filter(
    (message) => message.deliveries < MOST_DELIVERIES && isDeliverable(machine, world, message),
  );
}

/** Copies of one message are in no order among themselves, and neither are those that were there at the start. */
function oldestOf(messages: readonly Message[]): Message[] {
  const first = messages.find(({ seat }) => seat === undefined);
  return messages.filter((message) => (first ? message.fields === first.fields : message.seat !== undefined));
}

export function willRetry({ phase, attempt }: Actor): boolean {
  return (
    phase.kind === "ended" &&
    phase.ending === "failed" &&
    attempt.number === 1 &&
    attempt.program.operation.clientRetries === true
  );
}

/** The moves of a design under a policy. `programs` are all that can run. */
export function systemOf(machine: Machine, programs: readonly Program[], policy: Policy): System {
  const { overlap, unreduced = false } = policy;
  const traits = traitsOf(machine, programs);
  const splitCommits = overlap > 1 && (unreduced || traits.splitsCommits);
  const reduces = overlap > 1 && !unreduced && !policy.expiry && !traits.isolations.has("serializable");
  const reduce = reduces ? reducer(machine, traits, overlap) : undefined;

  const movesOf = (world: World, actor: Actor): Move[] =>
    eachChoice((choose) => advance(machine, world, actor, { choose, splitCommits }));

  /** Of identical requests that have not started, one stands for all. */
  const distinct = (actors: readonly Actor[]): readonly Actor[] =>
    unreduced || actors.length < 2
      ? actors
      : actors.filter(
          (actor) =>
            isInFlight(actor) ||
            actors.find(
              (other) =>
                !isInFlight(other) &&
                other.attempt.number === actor.attempt.number &&
                kinOf(other.attempt) === kinOf(actor.attempt),
            ) === actor,
        );

  const deliveries = (world: World, messages: readonly Message[]): Move[] =>
    messages.flatMap((message) =>
      machine.instancesFor(machine.program(message.consumer ?? "")).flatMap((instance) => {
        const { world: handed, actor } = deliver(machine, world, message, instance);
        return movesOf(handed, actor);
      }),
    );

  const beginnings = (world: World): Move[] => {
    const again = policy.retries ? world.actors.filter(willRetry).map((actor) => retried(actor)) : [];
    const requests = [...again, ...world.actors.filter(({ phase }) => phase.kind === "new")];
    const due = messagesDue(machine, world);
    const messages = policy.drains ? oldestOf(due) : due;
    if (policy.requestsFirst) return requests[0] ? movesOf(world, requests[0]) : deliveries(world, messages);
    const mustDrain = policy.drains && due.some(({ seat }) => seat === undefined);
    return [
      ...(mustDrain ? [] : distinct(requests)).flatMap((actor) => movesOf(world, actor)),
      ...deliveries(world, messages),
    ];
  };

  /** A deadlock is ended, and a woken statement goes on, before anything else happens. */
  const forcedMoves = (world: World): Move[] => {
    const victims = deadlockedIn(machine, world);
    if (victims.length > 0)
      return victims.flatMap((actor) => eachChoice((choose) => abort(machine, world, actor, { choose, splitCommits })));
    const woken = machine.database.woken(world.database).map(ownerOfSession);
    return world.actors.filter(({ id }) => woken.includes(id)).flatMap((actor) => movesOf(world, actor));
  };

  const moves = (world: World): Move[] => {
    const forced = world.actors.some(({ phase }) => phase.kind === "waiting") ? forcedMoves(world) : [];
    if (forced.length > 0) return forced;
    const enough =
      reduce && !world.history ? distinct(reduce(world) ?? []).flatMap((actor) => movesOf(world, actor)) : [];
    if (enough.length > 0) return enough;
    const running = world.actors.filter(isInFlight);
    return [
      // Starts come first, so that the first trail to a race shows both checks before either write.
      ...(running.length < overlap ? beginnings(world) : []),
      ...running.filter(({ phase }) => phase.kind !== "waiting").flatMap((actor) => movesOf(world, actor)),
      ...(policy.expiry && world.fault === undefined ? expiries(machine, world, overlap === 1) : []),
    ];
  };

  return { moves, key: keyMaker(machine, policy) };
}
