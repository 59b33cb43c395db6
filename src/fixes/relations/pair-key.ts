import { pairOf } from "../../checks/data-integrity/junction-duplicates.js";
import { addUniqueKey } from "../../checks/data-integrity/unique-keys.js";
import type { Technique } from "../types.js";

export const pairKey: Technique = {
  rules: ["junction-duplicates"],
  propose({ site: { entity } }, design) {
    if (!entity) return [];
    const pair = pairOf(entity);
    return [
      {
        title: `Add a unique key on (${pair.join(", ")})`,
        tradeOff: "A second insert must either do nothing or be answered with 409.",
        edit: addUniqueKey(design, entity, pair),
      },
    ];
  },
};
