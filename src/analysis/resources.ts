/** What a resource is, going by the steps that use it. */

import { unique } from "../model/collections.js";
import type { Design, Operation, Resource } from "../model/design.js";
import { variablesIn } from "../sql/walk.js";
import { changesOf, stepsOn } from "./access/of-resources.js";
import { type StepUse, stepsOf } from "./access/of-tables.js";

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
export function isPeriodic({ trigger }: Pick<Operation, "trigger">): boolean {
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
