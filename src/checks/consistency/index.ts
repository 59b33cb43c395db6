import type { Check, Survey } from "../check.js";
import type { AuditContext } from "../context.js";
import { faultBounds, gapsOf } from "../runs/coverage.js";
import { invariantRegister } from "./invariants.js";
import { ownersTable } from "./owners.js";
import { propagationTable } from "./propagation.js";
import { askAboutRefusals, askAboutRetries } from "./questions.js";
import { consistencySafeguards } from "./safeguards.js";
import { askAboutWideKeys } from "./wide-key.js";

function survey(context: AuditContext): Survey {
  const { design, behaviour } = context;
  if (design.operations.length === 0) return { notApplicable: "no operations", bounds: [] };
  return {
    bounds: faultBounds(behaviour),
    gaps: gapsOf(behaviour, ["fault", "race"]),
    questions: [...askAboutRetries(context), ...askAboutRefusals(context), ...askAboutWideKeys(context)],
    exhibits: [ownersTable(design), propagationTable(design), invariantRegister(context)].filter(
      ({ rows }) => rows.length > 0,
    ),
    safeguards: consistencySafeguards(design),
  };
}

export const consistency: Check = {
  name: "consistency",
  survey,
};
