import { changesOf } from "../../analysis/access/of-resources.js";
import { operationNames } from "../../analysis/resources.js";
import { boundsOf, structuresOf } from "../../analysis/state/structures.js";
import { listed } from "../../analysis/wording.js";
import type { Design, Resource } from "../../model/design.js";
import type { TableExhibit } from "../../model/exhibit.js";
import { ttlOf } from "../../model/lifetimes.js";

function enforcersOf(design: Design, { name, cap }: Resource): string {
  const ttl = ttlOf(design, name);
  const removals = changesOf(design, name).filter(({ step }) => step.kind === "remove" || step.kind === "clear");
  const automatic = [...(cap === undefined ? [] : ["eviction"]), ...(ttl === undefined ? [] : ["expiry"])];
  return listed([...automatic, ...operationNames(removals)]) || "nothing";
}

export function structureTable(design: Design): TableExhibit {
  return {
    kind: "table",
    title: "Long-lived structures",
    columns: ["Structure", "Lifetime", "Bound", "Enforced by", "Gauge"],
    rows: structuresOf(design).map((resource) => [
      resource.name,
      resource.in === "cache" ? "shared cache" : resource.lifetime,
      boundsOf({ ...resource, ttl: ttlOf(design, resource.name) })[0] ?? "none",
      enforcersOf(design, resource),
      resource.metric ?? "none",
    ]),
  };
}
