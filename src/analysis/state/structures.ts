import { memoised } from "../../model/collections.js";
import type { Design, Resource } from "../../model/design.js";
import { changesOf, stepsOn } from "../access/of-resources.js";
import type { StepUse } from "../access/of-tables.js";
import { isLock, isMap } from "../resources.js";
import { spokenDuration } from "../wording.js";

/** The declared limits on a structure's size, the primary one first. */
export function boundsOf({ cap, ttl, boundedBy, refcounted }: Resource): string[] {
  return [
    ...(cap === undefined ? [] : [`cap of ${cap}`]),
    ...(ttl === undefined ? [] : [`ttl of ${spokenDuration(ttl)}`]),
    ...(boundedBy === undefined ? [] : [`the keys of ${boundedBy}`]),
    ...(refcounted ? ["reference counts"] : []),
  ];
}

/** The maps in memory or in a cache that outlive a request. With no step on it, a limit on entries shows a map. */
export const structuresOf = memoised((design: Design): Resource[] =>
  design.resources.filter((resource) => {
    const { name, lifetime, cap, boundedBy } = resource;
    const isDeclaredMap = stepsOn(design, name).length === 0 && (cap ?? boundedBy) !== undefined;
    const isLongLived = resource.in !== "storage" && (lifetime === "process" || lifetime === "component");
    return isLongLived && (isMap(design, resource) || isDeclaredMap) && !isLock(design, name);
  }),
);

export function removalsOf(design: Design, { name }: Resource): StepUse[] {
  return changesOf(design, name).filter(
    ({ step, operation: { trigger } }) =>
      (step.kind === "remove" || step.kind === "clear") && trigger.kind !== "shutdown" && trigger.kind !== "startup",
  );
}

/** Reference counts bound it only where some step removes an entry. */
export function hasOwnBound(design: Design, resource: Resource): boolean {
  return (
    (resource.ttl ?? resource.cap) !== undefined ||
    (resource.refcounted === true && removalsOf(design, resource).length > 0)
  );
}
