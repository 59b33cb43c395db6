import type { Operation } from "../model/design.js";
import type { Row } from "../model/sql.js";
import { deliver, spawn } from "../simulate/actors.js";
import { advance, kill } from "../simulate/advance.js";
import type { Machine } from "../simulate/machine.js";
import { restart } from "../simulate/outside-events.js";
import { isDeliverable } from "../simulate/queues.js";
import type { TurnOptions } from "../simulate/turn.js";
import type { Actor, Message, World } from "../simulate/world.js";
import type { Trail } from "./observed/trail.js";
import { extend } from "./search/search.js";

/** Runs in which one actor goes from start to end while nothing else moves. */

const FIRST_CHOICES: TurnOptions = { choose: () => 0 };
/** Stops a fan-out of messages that never ends. */
const MOST_MESSAGES = 200;

export function hang(machine: Machine, trail: Trail, world: World, actor: Actor): Trail {
  const step = actor.attempt.program.instructions[actor.pc]?.step;
  return extend(trail, { world: kill(machine, world, actor), events: [{ kind: "hang", by: actor.attempt, step }] });
}

export function runActor(
  machine: Machine,
  from: Trail,
  started: { world: World; actor: Actor },
  options = FIRST_CHOICES,
): Trail {
  let { world } = started;
  // The moment before its first step is a move of its own, so that a fault can strike there.
  let trail = world === from.world ? from : extend(from, { world, events: [] });
  for (let actor: Actor | undefined = started.actor; actor && actor.phase.kind !== "ended"; ) {
    const move = actor.phase.kind === "waiting" ? undefined : advance(machine, world, actor, options);
    if (!move) return hang(machine, trail, world, actor);
    trail = extend(trail, move);
    world = move.world;
    actor = world.actors.find(({ id }) => id === started.actor.id);
  }
  return trail;
}

/** Runs an actor that is under way to its end. */
export function carryOn(machine: Machine, trail: Trail, id: number): Trail {
  const actor = trail.world.actors.find((other) => other.id === id);
  return actor ? runActor(machine, trail, { world: trail.world, actor }) : trail;
}

export function runOperation(
  machine: Machine,
  trail: Trail,
  operation: Operation,
  params: Row = {},
  instance = 0,
  options = FIRST_CHOICES,
): Trail {
  return runActor(
    machine,
    trail,
    spawn(trail.world, {
      program: machine.programOf(operation),
      params,
      batch: undefined,
      instance,
      seat: undefined,
      number: 1,
    }),
    options,
  );
}

/** Hands over every waiting message, in publish order. One that fails gets no second try in this call. */
export function drain(machine: Machine, from: Trail, holdsBack: (message: Message) => boolean = () => false): Trail {
  let trail = from;
  const tried: Message[] = [];
  while (tried.length < MOST_MESSAGES) {
    const { world } = trail;
    const isNew = (message: Message): boolean =>
      !tried.some(({ fields, consumer }) => fields === message.fields && consumer === message.consumer);
    const message = world.messages.find(
      (other) => isDeliverable(machine, world, other) && isNew(other) && !holdsBack(other),
    );
    if (!message) break;
    tried.push(message);
    trail = runActor(machine, trail, deliver(machine, world, message, 0));
  }
  return trail;
}

/** Empties an instance's memory, and runs what it does at start-up. */
export function reboot(machine: Machine, trail: Trail, instance: number, startups: readonly Operation[]): Trail {
  const emptied = extend(trail, restart(trail.world, instance));
  return startups.reduce((at, operation) => runOperation(machine, at, operation, {}, instance), emptied);
}
