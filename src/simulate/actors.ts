import { named } from "../model/design.js";
import type { Value } from "../model/sql.js";
import type { Ending } from "../model/steps.js";
import type { Machine } from "./machine.js";
import { type Actor, type Attempt, type Message, NO_CELLS, type World } from "./world.js";

const NEW = { kind: "new" } as const;
const NOTHING_SHOWN = {};
/** Consumers that publish to each other for ever are followed this many times round. */
const MOST_LAPS = 2;

export function newActor(id: number, attempt: Attempt, message?: Message): Actor {
  const { program, params } = attempt;
  const variables = new Array<Value>(program.slots.size).fill(null);
  for (const name of program.parameters) {
    if (Object.hasOwn(params, name)) variables[program.slots.get(name) as number] = params[name] ?? null;
  }
  const rest = { frames: [], transaction: undefined, locks: [], scratch: NO_CELLS, shown: NOTHING_SHOWN };
  return { id, attempt, message, phase: NEW, pc: 0, variables, ...rest, now: undefined, replicaFloor: 0 };
}

/** The world with one more actor, which has not moved yet. */
export function spawn(world: World, attempt: Attempt, message?: Message): { world: World; actor: Actor } {
  let id = 0;
  while (world.actors.some((other) => other.id === id)) id++;
  const actor = newActor(id, attempt, message);
  return { world: { ...world, actors: [...world.actors, actor] }, actor };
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
    { ...world, messages: world.messages.map((other) => (other === message ? taken : other)) },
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
  return messages.flatMap((other) => (other !== message ? [other] : comesAgain ? [{ ...other, taken: false }] : []));
}

/** The same request, sent again. */
export function retried({ id, attempt }: Actor, instance = attempt.instance): Actor {
  return newActor(id, { ...attempt, instance, number: attempt.number + 1 });
}

/** Puts an actor that has moved back into the world. One that has ended lets go of all that it holds. */
export function withActor(machine: Machine, world: World, actor: Actor): World {
  const { phase, message, attempt } = actor;
  const replaced = (next: readonly Actor[]): Actor[] =>
    world.actors.flatMap((other) => (other.id === actor.id ? next : other));
  if (phase.kind !== "ended")
    return { ...world, actors: world.actors.map((other) => (other.id === actor.id ? actor : other)) };
  if (message)
    return { ...world, actors: replaced([]), messages: acknowledge(machine, world.messages, message, phase.ending) };
  if (attempt.seat === undefined) return { ...world, actors: replaced([]) };
  return { ...world, actors: replaced([{ ...actor, locks: [], frames: [], scratch: NO_CELLS }]) };
}
