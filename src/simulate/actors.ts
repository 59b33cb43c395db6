import { named } from "../model/design.js";
import type { Value } from "../model/sql.js";
import type { Ending } from "../model/steps.js";
import type { Machine } from "./machine.js";
import {
  type Actor,
  type Attempt,
  copyOfActor,
  type Message,
  NO_CELLS,
  NOTHING_SHOWN,
  type World,
  withActors,
} from "./world.js";

const NEW = { kind: "new" } as const;

const NONE: readonly never[] = [];
/** Consumers that publish to each other for ever are followed this many times round. */
const MOST_LAPS = 2;

export function newActor(id: number, attempt: Attempt, message?: Message): Actor {
  const { program, params } = attempt;
  const variables = new Array<Value>(program.slots.size).fill(null);
  for (const name of program.parameters) {
    if (Object.hasOwn(params, name)) variables[program.slots.get(name) as number] = params[name] ?? null;
  }
  return {
    id,
    attempt,
    message,
    phase: NEW,
    pc: 0,
    variables,
    frames: NONE,
    transaction: undefined,
    locks: NONE,
    scratch: NO_CELLS,
    shown: NOTHING_SHOWN,
    now: undefined,
    replicaFloor: 0,
  };
}

/** The world with one more actor, which has not moved yet. */
export function spawn(world: World, attempt: Attempt, message?: Message): { world: World; actor: Actor } {
  let id = 0;
  while (world.actors.some((other) => other.id === id)) id++;
  const actor = newActor(id, attempt, message);
  return { world: withActors(world, [...world.actors, actor]), actor };
}

/** Hands a message to its consumer. */
export function deliver(
  machine: Machine,
  world: World,
  message: Message,
  instance: number,
): { world: World; actor: Actor } {
  const taken = { ...message, taken: true, deliveries: message.deliveries + 1 };
  const program = machine.program(message.consumer ?? "");
  const attempt = { program, params: message.fields, instance, seat: message.seat, number: taken.deliveries };
  return spawn(
    withActors(world, world.actors, world.messages.with(world.messages.indexOf(message), taken)),
    attempt,
    taken,
  );
}

/** Whether the queue would hand this message over now. */
export function isDeliverable(machine: Machine, world: World, message: Message): boolean {
  if (message.consumer === undefined || message.taken) return false;
  if (message.ancestry.filter((queue) => queue === message.queue).length >= MOST_LAPS) return false;
  const { ordered, orderedBy } = named(machine.design.queues, message.queue) ?? {};
  if (!ordered && orderedBy === undefined) return true;
  const sharesLane = (other: Message): boolean =>
    other.consumer === message.consumer &&
    (orderedBy === undefined || other.fields[orderedBy] === message.fields[orderedBy]);
  return world.messages.find(sharesLane) === message;
}

function acknowledge(machine: Machine, messages: readonly Message[], message: Message, ending: Ending): Message[] {
  const comesAgain = ending === "failed" && named(machine.design.queues, message.queue)?.delivery !== "at-most-once";
  const left = comesAgain ? [{ ...message, taken: false }] : [];
  return messages.flatMap((other) => (other === message ? left : [other]));
}

/** The same request, sent again. */
export function retried({ id, attempt }: Actor, instance = attempt.instance): Actor {
  return newActor(id, { ...attempt, instance, number: attempt.number + 1 });
}

/** Puts an actor that has moved back into the world. One that has ended lets go of all that it holds. */
export function withActor(machine: Machine, world: World, actor: Actor): World {
  const { phase, message, attempt } = actor;
  const index = world.actors.findIndex(({ id }) => id === actor.id);
  if (phase.kind !== "ended") return withActors(world, world.actors.with(index, actor));
  if (message)
    return withActors(
      world,
      world.actors.toSpliced(index, 1),
      acknowledge(machine, world.messages, message, phase.ending),
    );
  if (attempt.seat === undefined) return withActors(world, world.actors.toSpliced(index, 1));
  const released = copyOfActor(actor);
  released.locks = NONE;
  return withActors(world, world.actors.with(index, released));
}
