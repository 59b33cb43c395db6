import { pairOf } from "../../analysis/relations/junctions.js";
import { addUniqueKey } from "../editing/unique-keys.js";
import type { Technique } from "../technique.js";

export const pairKey: Technique = ({ site: { entity } }, design) => {
  if (!entity) return [];
  const pair = pairOf(entity);
  return [
    {
      title: `Add a unique key on (${pair.join(", ")})`,
      tradeOff: "A second insert must either do nothing or be answered with 409.",
      edit: addUniqueKey(design, entity, pair),
    },
  ];
};
