import { named, type Operation } from "../../../model/design.js";
import type { FaultKind } from "../../../model/faults.js";
import type { Row } from "../../../model/sql.js";
import { resourceOf } from "../../../model/steps.js";
import { deliver, retried } from "../../../simulate/actors.js";
import { advance, eachChoice } from "../../../simulate/advance.js";
import type { Machine } from "../../../simulate/machine.js";
import { agesOf, crash } from "../../../simulate/outside-events.js";
import type { Instruction } from "../../../simulate/program/types.js";
import { type Actor, type World, worldWith } from "../../../simulate/world.js";
import { movesOf, type Trail } from "../../observed/trail.js";
import { isDeed } from "../../observed/writes.js";
import { carryOn, reboot, runActor, runOperation } from "../../run.js";
import { extend } from "../../search/search.js";
import type { Trial } from "../trial.js";

/** Every way in which one fault can strike a run, each followed as far as the client's retry. */

export function nextVisible(machine: Machine, world: World, actor: Actor): Instruction | undefined {
  const { instructions } = actor.attempt.program;
  if (actor.phase.kind === "running") return instructions[actor.pc];
  const steps = advance(machine, world, actor, { choose: () => 0 })?.events.map(({ step }) => step);
  return instructions.find(({ visible, step }) => visible && (steps?.includes(step) || step?.kind === "atomic"));
}

function faultsOfStep({ design }: Machine, { step, rescues }: Instruction, { attempt }: Actor): FaultKind[] {
  if (step?.kind === "ack") return [];
  const isGuarded = rescues.length > 0;
  // Unguarded, a failure ends the request as a crash does, except that memory survives it.
  const failure: FaultKind[] = isGuarded || attempt.program.usesMemory ? ["failure"] : [];
  if (step?.kind === "call") {
    const effect = named(design.externals, step.external)?.effect;
    const canBeRefused =
      (effect === "payment" || effect === "write") &&
      (rescues.some(({ kind }) => kind === "catch") || attempt.program.operation.trigger.kind === "request");
    return [
      ...failure,
      ...(effect === "none" ? [] : (["timeout"] as const)),
      ...(canBeRefused ? (["refusal"] as const) : []),
    ];
  }
  const resources = step?.kind === "atomic" ? step.body.map(resourceOf) : [step && resourceOf(step)];
  const places = resources.flatMap((name) => named(design.resources, name ?? "")?.in ?? []);
  if (places.length === 0) return failure;
  return isGuarded && places.some((place) => place !== "memory") ? ["failure"] : [];
}

function failuresAt(machine: Machine, node: Trail, actor: Actor): Trail[] {
  const instruction = actor.phase.kind === "closing" ? undefined : nextVisible(machine, node.world, actor);
  return (instruction ? faultsOfStep(machine, instruction, actor) : [])
    .flatMap((fault) => eachChoice((choose) => advance(machine, node.world, actor, { choose, fault })))
    .filter(({ world }) => world.fault !== undefined)
    .map((move) => carryOn(machine, extend(node, move), actor.id));
}

/** One more run of an operation for each way in which one of its steps can fail. The process lives on. */
export function failuresOf(machine: Machine, from: Trail, operation: Operation, params: Row): Trail[] {
  const calm = { ...from, world: { ...from.world, fault: undefined } };
  return movesOf(runOperation(machine, calm, operation, params))
    .slice(movesOf(from).length)
    .flatMap((node) => {
      const actor = node.world.actors.find(({ phase }) => phase.kind !== "ended");
      return actor ? failuresAt(machine, node, actor) : [];
    });
}

export function strikesBefore(trial: Trial, node: Trail, actor: Actor): Trail[] {
  const { machine, design } = trial.lab;
  const { trigger } = actor.attempt.program.operation;
  const failures = failuresAt(machine, node, actor);
  const isLostForGood =
    trigger.kind === "queue" &&
    actor.attempt.seat === undefined &&
    named(design.queues, trigger.queue)?.delivery === "at-most-once";
  const leftAMark = node.events.some((event) => isDeed(event) || ["lock", "ack", "cancel"].includes(event.kind));
  // Between two steps that leave no mark, one crash stands for all.
  if (!(actor.phase.kind === "new" ? isLostForGood : leftAMark)) return failures;
  const startups = trial.scope.operations.filter((operation) => operation.trigger.kind === "startup");
  return [
    reboot(machine, extend(node, crash(machine, node.world, actor)), actor.attempt.instance, startups),
    ...failures,
  ];
}

/** The message that the move's consumer has just acknowledged comes again, before the next one. */
function redelivery(trial: Trial, node: Trail): Trail[] {
  const { world, previous } = node;
  const end = node.events.find((event) => event.kind === "end" && event.ending !== "failed");
  const message = end && previous?.world.actors.find(({ attempt }) => attempt === end.by)?.message;
  const isBack = world.messages.some(
    ({ fields, consumer }) => fields === message?.fields && consumer === message.consumer,
  );
  if (isBack || message?.deliveries === named(trial.lab.design.queues, message?.queue ?? "")?.maxDeliveries) return [];
  if (!message || named(trial.lab.design.queues, message.queue)?.delivery !== "at-least-once") return [];
  const again = worldWith(world, {
    fault: "redelivery" as const,
    messages: [{ ...message, taken: false }, ...world.messages],
  });
  const struck = extend(node, { world: again, events: [{ kind: "fault", fault: "redelivery", by: end.by }] });
  const { machine } = trial.lab;
  const [copy] = again.messages;
  return machine
    .instancesFor(machine.program(message.consumer ?? ""))
    .flatMap((instance) => (copy ? runActor(machine, struck, deliver(machine, again, copy, instance)) : []));
}

/** Each message that was acknowledged since the run's fault, delivered again. */
export function redeliveriesAfterFault(trial: Trial, settled: Trail): Trail[] {
  return movesOf(settled)
    .filter(({ world }) => world.fault !== undefined && agesOf(world) <= 1)
    .flatMap((node) => redelivery(trial, node));
}

/** The request sent again, on either instance. */
export function retriesOf({ lab: { machine } }: Trial, trail: Trail, sender: Actor): Trail[] {
  return machine.instancesFor(sender.attempt.program).map((instance) => {
    const actor = retried({ ...sender, id: Math.max(-1, ...trail.world.actors.map(({ id }) => id)) + 1 }, instance);
    return runActor(machine, trail, {
      world: worldWith(trail.world, {
        actors: [...trail.world.actors.filter(({ attempt }) => attempt.seat === undefined), actor],
      }),
      actor,
    });
  });
}

export function withLostReply(answered: Trail, sender: Actor): Trail {
  return extend(answered, {
    world: { ...answered.world, fault: "lost reply" },
    events: [{ kind: "fault", fault: "lost reply", by: sender.attempt }],
  });
}

/** `answered` is the run up to the request's end, and `whole` the same run, settled. */
export function strikes(trial: Trial, answered: Trail, whole: Trail): Trail[] {
  const [sender] = answered.world.actors;
  const retries = sender?.attempt.program.operation.clientRetries === true ? sender : undefined;
  // Recovery needs time of its own, so the later periods of a schedule are left alone.
  const struck = movesOf(whole)
    .filter(({ world }) => agesOf(world) <= 1)
    .flatMap((node) => {
      const actor = node.world.actors.find(({ phase }) => phase.kind !== "ended");
      const trails = actor ? strikesBefore(trial, node, actor) : redelivery(trial, node);
      if (!retries || actor?.attempt !== retries.attempt) return trails;
      return trails.flatMap((trail) => {
        const hasFailed = trail.world.actors.some(({ phase }) => phase.kind === "ended" && phase.ending === "failed");
        return hasFailed
          ? [...new Set([trail, trial.settled(trail)])].flatMap((at) => retriesOf(trial, at, retries))
          : [trail];
      });
    });
  return retries ? [...struck, ...retriesOf(trial, withLostReply(answered, retries), retries)] : struck;
}
