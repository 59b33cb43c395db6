import { structuresOf } from "../../analysis/state/structures.js";
import { counted } from "../../model/wording.js";
import type { Check, Survey } from "../check.js";
import type { AuditContext } from "../context.js";
import { gapsOf } from "../runs/coverage.js";
import { structureTable } from "./structure-table.js";

function survey({ design, behaviour }: AuditContext): Survey {
  const structures = structuresOf(design);
  if (structures.length === 0) return { notApplicable: "no long-lived map in memory or in a cache", bounds: [] };
  return {
    bounds: [`${counted(structures.length, "long-lived structure")} under churn`],
    gaps: gapsOf(behaviour, []),
    exhibits: [structureTable(design)],
    safeguards: structures.flatMap(({ name, cap }) =>
      cap === undefined ? [] : [{ subject: name, technique: `cap of ${cap} entries` }],
    ),
  };
}

export const retainedState: Check = {
  name: "retained-state",
  survey,
};
