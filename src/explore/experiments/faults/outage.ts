import { queueOf } from "../../../model/queues.js";
import type { Step } from "../../../model/steps.js";
import { deliver } from "../../../simulate/actors.js";
import { advance } from "../../../simulate/advance.js";
import { waitUntil } from "../../../simulate/clock.js";
import type { Machine } from "../../../simulate/machine.js";
import { waitOf } from "../../../simulate/queues.js";
import type { Actor, Message } from "../../../simulate/world.js";
import { movesOf, type Trail } from "../../observed/trail.js";
import { hang } from "../../run.js";
import { extend } from "../../search/search.js";
import { beforeLastDelivery } from "../../waits.js";
import type { Trial } from "../trial.js";
import { nextVisible } from "./fault-points.js";

/** What a consumer depends on is down for as long as its queue keeps trying. */

function runFailingAt(machine: Machine, from: Trail, id: number, failing: Step): Trail {
  let trail = from;
  for (;;) {
    const { world } = trail;
    const actor = world.actors.find((other) => other.id === id);
    if (!actor) return trail;
    const fault = nextVisible(machine, world, actor)?.step === failing ? "outage" : undefined;
    const move =
      actor.phase.kind === "waiting" ? undefined : advance(machine, world, actor, { choose: () => 0, fault });
    if (!move) return hang(machine, trail, world, actor);
    trail = extend(trail, move);
  }
}

/** The first delivery and the last stand for them all. Undefined where the message is not given up in the end. */
function exhausted(machine: Machine, node: Trail, actor: Actor, failing: Step): Trail | undefined {
  const isOwn = ({ fields, consumer }: Message): boolean =>
    fields === actor.message?.fields && consumer === actor.message.consumer;
  const first = runFailingAt(machine, node, actor.id, failing);
  const back = first.world.messages.find(isOwn);
  if (!back || back.passed) return undefined;
  const world = beforeLastDelivery(machine, first.world, back);
  const message = world.messages.find(isOwn) as Message;
  const wait = waitOf(message, world.clock);
  const due = wait === undefined ? extend(first, { world, events: [] }) : extend(first, waitUntil(world, wait));
  const handed = deliver(machine, due.world, message, 0);
  return runFailingAt(machine, extend(due, { world: handed.world, events: [] }), handed.actor.id, failing);
}

/** `whole` is a run that went well. Each call of a consumer fails in turn, or its last statement where it makes none. */
export function outages({ lab: { machine, design } }: Trial, whole: Trail): Trail[] {
  if (design.queues.every(({ maxDeliveries }) => maxDeliveries === undefined)) return [];
  return movesOf(whole).flatMap((node) => {
    const actor = node.world.actors.find(({ phase, held }) => phase.kind !== "ended" && held.length > 0);
    if (!actor || actor.attempt.number > 1 || actor.phase.kind === "closing") return [];
    const { operation, instructions } = actor.attempt.program;
    if (queueOf(design, operation)?.maxDeliveries === undefined) return [];
    const steps = instructions.flatMap(({ step, visible }) => (visible && step && step.kind !== "ack" ? step : []));
    const calls = steps.filter(({ kind }) => kind === "call");
    const next = nextVisible(machine, node.world, actor)?.step;
    const isWeak = calls.length > 0 ? calls.some((call) => call === next) : next === steps.at(-1);
    return (next && isWeak && exhausted(machine, node, actor, next)) || [];
  });
}
