import { named } from "../model/design.js";
import { waitUntil } from "../simulate/clock.js";
import type { Machine } from "../simulate/machine.js";
import { passTime } from "../simulate/outside-events.js";
import { isCutOff, waitOf } from "../simulate/queues.js";
import { type Message, type World, withActors } from "../simulate/world.js";
import type { Trail } from "./observed/trail.js";
import { drain } from "./run.js";
import { extend } from "./search/search.js";

/** Runs in which time passes: until a delayed message is due, or one that failed comes again. */

/** A message that has failed this often is taken to fail until something else changes. */
const DELIVERIES_PLAYED = 3;
const MOST_WAITS = 24;

function limitOf({ design }: Machine, { queue }: Message): number | undefined {
  return named(design.queues, queue)?.maxDeliveries;
}

/** The world in which the message has used up all its deliveries but one, and the time that they took. */
export function beforeLastDelivery(machine: Machine, world: World, message: Message): World {
  const skipped = (limitOf(machine, message) ?? 0) - 1 - message.deliveries;
  if (skipped <= 0) return world;
  const wait = named(machine.design.queues, message.queue)?.redeliveredAfter ?? 0;
  const { hiddenUntil, deliveries } = message;
  const later = {
    ...message,
    deliveries: deliveries + skipped,
    hiddenUntil: hiddenUntil && hiddenUntil + skipped * wait,
  };
  return withActors(world, world.actors, world.messages.with(world.messages.indexOf(message), later));
}

function withoutFruitlessTries(machine: Machine, world: World, isFruitless: (message: Message) => boolean): World {
  return world.messages.filter(isFruitless).reduce((at, message) => beforeLastDelivery(machine, at, message), world);
}

/** The trail, gone on to the next time at which a message is handed over. Undefined where none waits for one. */
function untilNextMessage(machine: Machine, trail: Trail, before = Number.POSITIVE_INFINITY): Trail | undefined {
  const { clock } = trail.world;
  if (trail.world.messages.every((message) => waitOf(message, clock) === undefined)) return undefined;
  const isTired = ({ deliveries }: Message): boolean => deliveries >= DELIVERIES_PLAYED;
  const world = withoutFruitlessTries(machine, trail.world, (each) => isTired(each) && !!each.hiddenUntil);
  const times = world.messages
    .filter((message) => !isCutOff(message) && (!isTired(message) || limitOf(machine, message) !== undefined))
    .flatMap((message) => waitOf(message, clock) ?? []);
  const next = Math.min(...times);
  return next < before ? extend(trail, waitUntil(world, next)) : undefined;
}

/** Lets each wait run out in turn, up to a time. `rest` runs what each sets off. */
export function outwait(
  machine: Machine,
  from: Trail,
  rest = (trail: Trail): Trail => drain(machine, trail),
  before?: number,
): Trail {
  let trail = from;
  for (let count = 0; count < MOST_WAITS; count++) {
    const later = untilNextMessage(machine, trail, before);
    if (!later) break;
    trail = rest(later);
  }
  return trail;
}

/** Every delayed message has come, and every other deadline has passed. */
export function afterEveryDeadline(machine: Machine, from: Trail): Trail {
  const trail = outwait(machine, from);
  return extend(trail, passTime(machine, trail.world));
}

/** The messages that still fail when all else is over have their last delivery, where their queue has a last. */
export function lastDeliveries(machine: Machine, trail: Trail): Trail | undefined {
  const isFailing = (message: Message): boolean => message.deliveries > 0 && limitOf(machine, message) !== undefined;
  if (!trail.world.messages.some(isFailing)) return undefined;
  return drain(machine, extend(trail, { world: withoutFruitlessTries(machine, trail.world, isFailing), events: [] }));
}
