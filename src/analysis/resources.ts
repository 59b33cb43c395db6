/** Where the operations' steps name each resource and queue. */
import { groupBy, memoised, unique } from "../model/collections.js";
import type { Design, Operation, Resource } from "../model/design.js";
import { resourceOf, type Step } from "../model/steps.js";
import { variablesIn } from "../sql/walk.js";
import { type StepUse, stepsOf } from "./statements.js";

const stepIndex = memoised((design: Design) => {
  const uses = design.operations.flatMap((operation) => stepsOf(operation).map((step) => ({ operation, step })));
  return {
    byResource: groupBy(uses, ({ step }) => resourceOf(step)),
    byQueue: groupBy(uses, ({ step }) => (step.kind === "publish" ? step.queue : undefined)),
    consumers: groupBy(design.operations, ({ trigger }) => (trigger.kind === "queue" ? trigger.queue : undefined)),
  };
});

export function stepsOn(design: Design, resource: string): readonly StepUse[] {
  return stepIndex(design).byResource.get(resource) ?? [];
}

export function changesResource({ kind }: Step): boolean {
  return kind === "set" || kind === "add" || kind === "remove" || kind === "clear";
}

export function changesOf(design: Design, resource: string): StepUse[] {
  return stepsOn(design, resource).filter(({ step }) => changesResource(step));
}

export function publishesTo(design: Design, queue: string): readonly StepUse[] {
  return stepIndex(design).byQueue.get(queue) ?? [];
}

export function consumersOf(design: Design, queue: string): readonly Operation[] {
  return stepIndex(design).consumers.get(queue) ?? [];
}

export function queuesPublishedBy(operation: Operation): string[] {
  return unique(stepsOf(operation).flatMap((step) => (step.kind === "publish" ? [step.queue] : [])));
}

/** A mutex, or a key that is claimed with `set ... if absent` and released by the same operation. */
export function isLock(design: Design, resource: string): boolean {
  const uses = stepsOn(design, resource);
  const claims = uses.filter(({ step }) => step.kind === "set" || step.kind === "add");
  const isReleased = ({ operation, step }: StepUse): boolean =>
    step.kind === "set" &&
    step.ifAbsent &&
    stepsOf(operation).some((other) => other.kind === "remove" && other.place.resource === resource);
  return uses.some(({ step }) => step.kind === "lock") || (claims.length > 0 && claims.every(isReleased));
}

export function isMap(design: Design, resource: Resource): boolean {
  const hasKey = ({ step }: StepUse): boolean =>
    step.kind === "forEntries" || ("place" in step && step.place.key.length > 0);
  const mirrorsByKey = resource.mirrors !== undefined && variablesIn(resource.mirrors.query).includes("key");
  return resource.describedAsMap === true || mirrorsByKey || stepsOn(design, resource.name).some(hasKey);
}

/** Whether it runs again and again by itself. */
export function isPeriodic({ trigger }: Operation): boolean {
  return trigger.kind === "poll" || trigger.kind === "cron";
}

export function operationNames(uses: readonly Pick<StepUse, "operation">[]): string[] {
  return unique(uses.map(({ operation }) => operation.name));
}

/** The steps that put new facts into a resource, rather than load or cache what a query gave. */
export function freshWrites(design: Design, resource: Resource): StepUse[] {
  return changesOf(design, resource.name).filter(({ operation, step }) => {
    if (operation.trigger.kind === "startup") return false;
    const isQueried = stepsOf(operation).some(({ kind }) => kind === "sql" || kind === "forRows");
    return step.kind === "add" || (step.kind === "set" && !isQueried);
  });
}
