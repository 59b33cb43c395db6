import { memoised, unique } from "../../model/collections.js";
import { type Design, named, type Operation, type Resource } from "../../model/design.js";
import { ttlOf } from "../../model/lifetimes.js";
import { hasMembers } from "../../model/redis/keys.js";
import { allSteps, expressionsOfStep, resourceOf, type Step, type StepOf } from "../../model/steps.js";
import { variablesIn } from "../../sql/walk.js";
import { rolesOf } from "./roles.js";

/** The resources whose entries one request has at a time: locks, and holds on things. */

export interface Taking {
  readonly operation: Operation;
  readonly step: StepOf<"set" | "lock">;
}

export interface Hold {
  readonly resource: Resource;
  readonly takings: readonly Taking[];
  /** Those that have a step which lets go of an entry, or renews it. */
  readonly releasers: readonly Operation[];
}

function isTestedAfter(steps: readonly Step[], step: Step, name: string | undefined): boolean {
  const uses = (later: Step): boolean =>
    expressionsOfStep(later).some((expr) => variablesIn(expr).includes(name ?? ""));
  return steps
    .slice(steps.indexOf(step) + 1)
    .some((later) => ("condition" in later || later.kind === "let") && uses(later));
}

/** It sets the entry only where there is none, and the request goes on by whether it did. */
function takes(steps: readonly Step[], step: Step): step is Taking["step"] {
  if (step.kind !== "set") return step.kind === "lock";
  if (step.ifAbsent)
    return (
      isTestedAfter(steps, step, step.redis ? step.redis.result : "rows") || steps.some(({ kind }) => kind === "while")
    );
  const looks = (other: Step): boolean =>
    other.kind === "get" &&
    other.place.resource === step.place.resource &&
    isTestedAfter(steps.slice(0, steps.indexOf(step)), other, other.redis?.result ?? other.name);
  return steps.slice(0, steps.indexOf(step)).some(looks);
}

/** Words do not say how a lock is released, and `unlock ... if held` says that it is done safely. */
export function releases(step: Step, resource: string): boolean {
  const isBlind = step.kind === "unlock" && !step.ifHeld && step.prose === undefined;
  const isQuoted = step.prose === undefined || /\b(?:DEL|UNLINK|[Dd]elete|[Rr]emove)/.test(step.prose);
  return ((step.kind === "remove" && isQuoted) || isBlind) && resourceOf(step) === resource;
}

/** It writes the entry once more after a look at it, as a holder does to renew its hold. */
export function mayRenew({ steps }: Operation, step: Step, resource: string): boolean {
  const isWrite = step.kind === "set" && !step.ifAbsent && step.place.resource === resource;
  return isWrite && takes(allSteps(steps), step);
}

/** Every look at it only decides whether to fill it in, so whoever finds an entry goes on as if it had made it. */
function keepsNobodyOut({ operations }: Design, resource: string): boolean {
  const onlyFills = (step: Step): boolean =>
    step.kind === "if" &&
    step.otherwise.length === 0 &&
    step.body.some((each) => each.kind === "set" && each.place.resource === resource) &&
    step.body.every((each) => (each.kind === "set" && !each.ifAbsent) || each.kind === "let");
  return operations.every((operation) => {
    const steps = allSteps(operation.steps);
    const testsOf = (name: string): Step[] =>
      steps.filter((step) => "condition" in step && variablesIn(step.condition).includes(name));
    return steps.every((step) => {
      if (resourceOf(step) !== resource) return true;
      if (step.kind === "get") return testsOf(step.redis?.result ?? step.name).every(onlyFills);
      return step.kind !== "lock" && !(step.kind === "set" && step.ifAbsent);
    });
  });
}

function canBeHeld(design: Design, resource: Resource): boolean {
  const { redis, lifetime } = resource;
  const isCollection = redis !== undefined && redis.type !== "hash" && hasMembers(redis);
  const roles = rolesOf(design);
  return (
    !isCollection &&
    lifetime !== "request" &&
    !roles.isCopy(resource) &&
    !roles.isInbox(resource) &&
    !keepsNobodyOut(design, resource.name)
  );
}

export const holdsIn = memoised((design: Design): Hold[] => {
  const takings = design.operations.flatMap((operation) => {
    const steps = allSteps(operation.steps);
    return steps.flatMap((step) => (takes(steps, step) ? [{ operation, step }] : []));
  });
  return unique(takings.map(({ step }) => step.place.resource)).flatMap((name) => {
    const resource = named(design.resources, name);
    const own = takings.filter(
      ({ step }) => step.place.resource === name && (step.kind === "set" || ttlOf(design, name)),
    );
    const isClaimed = own.some(({ step }) => step.kind === "set" && step.ifAbsent);
    const releasers = design.operations.filter((operation) =>
      allSteps(operation.steps).some((step) => releases(step, name) || (isClaimed && mayRenew(operation, step, name))),
    );
    return resource && own.length > 0 && releasers.length > 0 && canBeHeld(design, resource)
      ? [{ resource, takings: own, releasers }]
      : [];
  });
});
