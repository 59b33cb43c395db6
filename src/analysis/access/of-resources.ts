import { groupBy, memoised, unique } from "../../model/collections.js";
import type { Design, Operation } from "../../model/design.js";
import { resourceOf, type Step } from "../../model/steps.js";
import { footprintOf, resourcesTouched } from "./footprint.js";
import { type StepUse, stepsOf } from "./of-tables.js";

/** Where the operations' steps name each resource and queue. */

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

/** The operations that read or change any of these resources. */
export function usersOfResources(design: Design, resources: readonly string[]): Operation[] {
  return design.operations.filter((operation) =>
    resourcesTouched(footprintOf(operation, design)).some((name) => resources.includes(name)),
  );
}

/** The operations that put entries into it. */
export function fillersOf(design: Design, resource: string): Operation[] {
  return design.operations.filter((operation) => footprintOf(operation, design).puts.has(resource));
}
