import { softDeleteParent } from "../editing/soft-deletion.js";
import type { Technique } from "../technique.js";

export const softDelete: Technique = ({ subject, site: { relations = [] } }, design) => {
  const edit = softDeleteParent(design, relations);
  if (!edit) return [];
  const tradeOff = "Every query must leave marked rows out, and personal data has to be anonymised later.";
  return [{ title: `Soft-delete ${subject}, and keep what refers to it`, tradeOff, edit }];
};
