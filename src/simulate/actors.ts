import { replacedAt } from "../model/collections.js";
import { takesBatches } from "../model/queues.js";
import type { Value } from "../model/sql.js";
import { passUntil } from "./clock.js";
import type { Event } from "./events.js";
import type { Machine } from "./machine.js";
import { released } from "./queues.js";
import {
  type Actor,
  type Attempt,
  type Message,
  type Mutable,
  messageWith,
  NO_CELLS,
  NOTHING_SHOWN,
  type World,
  withActors,
} from "./world.js";

const NEW = { kind: "new" } as const;

const NONE: readonly never[] = [];

export function newActor(id: number, attempt: Attempt, held: readonly Message[] = NONE): Actor {
  const { program, params } = attempt;
  const variables = new Array<Value>(program.slots.size).fill(null);
  for (const name of program.parameters) {
    if (Object.hasOwn(params, name)) variables[program.slots.get(name) as number] = params[name] ?? null;
  }
  return {
    id,
    attempt,
    message: held[0],
    held,
    isOverdue: undefined,
    stallsAt: undefined,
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
    known: undefined,
  };
}

/** The world with one more actor, which has not moved yet. */
export function spawn(
  world: World,
  attempt: Attempt,
  held?: readonly Message[],
  messages?: readonly Message[],
): { world: World; actor: Actor } {
  let id = 0;
  while (world.actors.some((other) => other.id === id)) id++;
  const actor = newActor(id, attempt, held);
  return { world: withActors(world, [...world.actors, actor], messages), actor };
}

/** Hands a message to its consumer, no earlier than it is due. `rest` come in one batch with it. */
export function deliver(
  machine: Machine,
  from: World,
  message: Message,
  instance: number,
  rest: readonly Message[] = NONE,
): { world: World; actor: Actor } {
  const { dueAt = from.clock, fields, seat, deliveries } = message;
  const world = dueAt > from.clock ? passUntil(from, dueAt).world : from;
  const given = [message, ...rest];
  const held = given.map((each) => messageWith(each, { taken: true, deliveries: each.deliveries + 1 }));
  const messages = world.messages.map((each) => held[given.indexOf(each)] ?? each);
  const program = machine.program(message.consumer ?? "");
  const batch = takesBatches(program.operation) ? given.map((each) => each.fields) : undefined;
  const attempt = { program, params: fields, batch, instance, seat, number: deliveries + 1 };
  return spawn(world, attempt, held, messages);
}

/** The same request, sent again. */
export function retried({ id, attempt }: Actor, instance = attempt.instance): Actor {
  const { program, params, batch, seat, number } = attempt;
  return newActor(id, { program, params, batch, instance, seat, number: number + 1 });
}

/** Puts an actor that has moved back into the world. One that has ended lets go of all that it holds, which adds to `events`. */
export function putBack(machine: Machine, world: Mutable<World>, actor: Mutable<Actor>, events: Event[]): World {
  const { phase, message, attempt } = actor;
  let index = 0;
  while (index < world.actors.length && world.actors[index]?.id !== actor.id) index++;
  const isGone = phase.kind === "ended" && (message !== undefined || attempt.seat === undefined);
  if (phase.kind === "ended") actor.locks = NONE;
  if (phase.kind === "ended" && message) world.messages = released(machine, world, actor, phase.ending, events);
  world.actors = isGone ? world.actors.filter((_, at) => at !== index) : replacedAt(world.actors, index, actor);
  return world;
}
