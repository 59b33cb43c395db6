import { softDeleteParent } from "../editing/soft-deletion.js";
import type { Technique } from "../types.js";

export const softDelete: Technique = {
  rules: ["cascade-bomb"],
  propose({ severity, subject, site: { relations = [] } }, design) {
    const edit = severity === "critical" ? softDeleteParent(design, relations) : undefined;
    if (!edit) return [];
    const tradeOff = "Every query must leave marked rows out, and personal data has to be anonymised later.";
    return [{ title: `Soft-delete ${subject}, and keep what refers to it`, tradeOff, edit }];
  },
};
