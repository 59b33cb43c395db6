import type { Check, Survey } from "../check.js";
import type { AuditContext } from "../context.js";
import type { Violation } from "../rule.js";
import { faultBounds, gapsOf } from "../runs/coverage.js";
import { byDesignList, laggingSafeguards } from "./by-design.js";
import { locationMap } from "./location-map.js";
import { askAboutParallelPaths, parallelPathTables } from "./parallel-paths.js";
import { flushAssumptions, persistenceGaps, restartTable } from "./restart-table.js";
import { askAboutQuotas } from "./silent-reset.js";
import { askAboutUndeclaredCaches } from "./undeclared-cache.js";
import { askWhoFills } from "./unwritten-table.js";

function survey(context: AuditContext, flaws: readonly Violation[]): Survey {
  const { design, behaviour } = context;
  const { operations, resources } = design;
  if (operations.length + resources.length === 0)
    return { notApplicable: "no operations and no resources", bounds: [] };
  const safeguards = laggingSafeguards(design);
  return {
    bounds: [...faultBounds(behaviour), "a clean restart, a crash, and a restart just after a reset"],
    gaps: gapsOf(behaviour, ["fault"]),
    assumptions: flushAssumptions(behaviour),
    exhibits: [
      locationMap(design),
      persistenceGaps(design, flaws),
      ...parallelPathTables(design),
      restartTable(behaviour),
      ...byDesignList(design, safeguards),
    ].filter((exhibit) => exhibit.kind !== "table" || exhibit.rows.length > 0),
    questions: [
      ...askAboutUndeclaredCaches(design),
      ...askAboutParallelPaths(design),
      ...askWhoFills(design, flaws),
      ...askAboutQuotas(context),
    ],
    safeguards,
  };
}

export const ghostState: Check = {
  name: "ghost-state",
  survey,
};
