import { writesTo } from "../../analysis/access/of-tables.js";
import { editSteps, withStatements } from "../editing/steps.js";
import { aimAtPartialKeys, withPartialKeys } from "../editing/unique-keys.js";
import type { Technique } from "../technique.js";

export const partialUniqueKey: Technique = ({ site: { entity, key } }, design) => {
  if (!entity || !key) return [];
  const upserts = writesTo(design, entity.name).filter(
    ({ statement }) => aimAtPartialKeys(statement, entity, [key]) !== statement,
  );
  const operations = editSteps(upserts, (step) => [
    withStatements(step, (each) => aimAtPartialKeys(each, entity, [key])),
  ]);
  return [
    {
      title: "Make the key unique among live rows only",
      tradeOff: "Restoring a deleted row fails once its value has been taken.",
      edit: { entities: [withPartialKeys(entity, [key], design)], operations },
    },
  ];
};
