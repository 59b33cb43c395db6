import { memoised } from "../../model/collections.js";
import type { Design, Resource } from "../../model/design.js";
import type { Table } from "../../model/exhibit.js";
import { changesOf, isLock, isMap, operationNames, stepsOn } from "../resources.js";
import { listed, spokenDuration } from "../wording.js";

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

function enforcersOf(design: Design, { name, cap, ttl }: Resource): string {
  const removals = changesOf(design, name).filter(({ step }) => step.kind === "remove" || step.kind === "clear");
  const automatic = [...(cap === undefined ? [] : ["eviction"]), ...(ttl === undefined ? [] : ["expiry"])];
  return listed([...automatic, ...operationNames(removals)]) || "nothing";
}

export function structureTable(design: Design): Table {
  return {
    kind: "table",
    title: "Long-lived structures",
    columns: ["Structure", "Lifetime", "Bound", "Enforced by", "Gauge"],
    rows: structuresOf(design).map((resource) => [
      resource.name,
      resource.in === "cache" ? "shared cache" : resource.lifetime,
      boundsOf(resource)[0] ?? "none",
      enforcersOf(design, resource),
      resource.metric ?? "none",
    ]),
  };
}
