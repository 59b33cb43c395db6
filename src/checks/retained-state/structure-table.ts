import { changesOf, operationNames } from "../../analysis/resources.js";
import { boundsOf, structuresOf } from "../../analysis/state/structures.js";
import { listed } from "../../analysis/wording.js";
import type { Design, Resource } from "../../model/design.js";
import type { Table } from "../../model/exhibit.js";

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
