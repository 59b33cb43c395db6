import type { Design } from "../../model/design.js";
import type { Check, Survey } from "../types.js";
import { counted } from "../wording.js";
import { invariantRegister } from "./invariants.js";
import { multipleWriters } from "./multiple-writers.js";
import { ownersTable } from "./owners.js";
import { propagationTable } from "./propagation.js";
import { consistencySafeguards } from "./safeguards.js";

function survey(design: Design): Survey {
  if (design.operations.length === 0) return { notApplicable: "no operations", bounds: [] };
  return {
    bounds: [`the writes of ${counted(design.operations.length, "operation")}`],
    exhibits: [ownersTable(design), propagationTable(design), invariantRegister(design)].filter(
      ({ rows }) => rows.length > 0,
    ),
    safeguards: consistencySafeguards(design),
  };
}

export const consistency: Check = {
  name: "consistency",
  rules: [multipleWriters],
  survey: ({ design }) => survey(design),
};
