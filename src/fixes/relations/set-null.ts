import { canBeCleared, nameOf } from "../../analysis/relations/relations.js";
import { setPolicies } from "../editing/relations.js";
import type { Technique } from "../technique.js";

export const setNull: Technique = ({ site: { relations = [] } }) => {
  const [relation] = relations;
  if (!relation || !canBeCleared(relation)) return [];
  return [
    {
      title: `Keep the rows, and let ${nameOf(relation)} become NULL`,
      tradeOff: `They no longer say whose they were, and every reader must handle a missing row of ${relation.reference.parent}.`,
      edit: setPolicies([relation], () => "set null"),
    },
  ];
};
