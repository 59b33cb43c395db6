import { canBeCleared, nameOf } from "../../analysis/relations/relations.js";
import { setPolicies } from "../editing/relations.js";
import type { Technique } from "../types.js";

export const setNull: Technique = {
  rules: ["cascade-bomb", "set-null-conflict"],
  propose({ rule, severity, site: { relations = [] } }) {
    const [relation] = relations;
    // Clearing the link of thousands of rows takes as long as deleting them.
    const suits = rule === "set-null-conflict" || severity === "critical";
    if (!relation || !suits || !canBeCleared(relation)) return [];
    return [
      {
        title: `Keep the rows, and let ${nameOf(relation)} become NULL`,
        tradeOff: `They no longer say whose they were, and every reader must handle a missing row of ${relation.reference.parent}.`,
        edit: setPolicies([relation], () => "set null"),
      },
    ];
  },
};
