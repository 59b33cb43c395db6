import type { Check, Survey } from "../check.js";
import type { AuditContext } from "../context.js";
import { faultBounds, gapsOf, raceBounds } from "../runs/coverage.js";

function survey({ design, behaviour }: AuditContext): Survey {
  if (design.operations.length === 0) return { notApplicable: "no operations", bounds: [] };
  const hasDeclarations = design.invariants.length > 0 || design.resources.some(({ mirrors }) => mirrors);
  return {
    bounds: [
      ...raceBounds(behaviour),
      ...(design.queues.length > 0 ? ["every order of delivery"] : []),
      ...(hasDeclarations ? faultBounds(behaviour) : []),
    ],
    gaps: gapsOf(behaviour, hasDeclarations ? ["race", "fault"] : ["race"]),
  };
}

export const raceCondition: Check = { name: "race-condition", survey };
