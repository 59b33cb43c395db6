import type { Design } from "../../model/design.js";
import type { Check, Flaw, Survey } from "../types.js";
import { counted } from "../wording.js";
import { byDesignList, laggingSafeguards } from "./by-design.js";
import { locationMap } from "./location-map.js";
import { askAboutParallelPaths, parallelPathTables } from "./parallel-paths.js";
import { askAboutUndeclaredCaches } from "./undeclared-cache.js";
import { unwiredSync } from "./unwired-sync.js";
import { askWhoFills, unwrittenTable } from "./unwritten-table.js";

function survey(design: Design, flaws: readonly Flaw[]): Survey {
  const { operations, resources } = design;
  if (operations.length + resources.length === 0)
    return { notApplicable: "no operations and no resources", bounds: [] };
  const safeguards = laggingSafeguards(design);
  return {
    bounds: [`the reads and writes of ${counted(operations.length, "operation")}`],
    exhibits: [locationMap(design), ...parallelPathTables(design), ...byDesignList(design, safeguards)].filter(
      (exhibit) => exhibit.kind !== "table" || exhibit.rows.length > 0,
    ),
    questions: [...askAboutUndeclaredCaches(design), ...askAboutParallelPaths(design), ...askWhoFills(design, flaws)],
    safeguards,
  };
}

export const ghostState: Check = {
  name: "ghost-state",
  rules: [unwrittenTable, unwiredSync],
  survey: ({ design }, flaws) => survey(design, flaws),
};
