import { isLive } from "../../analysis/relations/marks.js";
import { writesTo } from "../../analysis/statements.js";
import { printExpr } from "../../sql/print.js";
import { editSteps, withStatements } from "../editing/steps.js";
import { aimAtPartialKeys, withPartialKeys } from "../editing/unique-keys.js";
import type { Technique } from "../technique.js";

export const partialUniqueKey: Technique = ({ site: { entity, key } }, design) => {
  if (!entity || !key) return [];
  if (design.database === "mysql") {
    const live = printExpr(isLive(entity), "mysql");
    const code = `ALTER TABLE ${entity.name}\n  ADD COLUMN live tinyint AS (IF(${live}, 1, NULL)),\n  ADD UNIQUE (${key.columns.join(", ")}, live);\n-- then drop the old key`;
    return [
      {
        title: "Add a column that is NULL in deleted rows to the key",
        tradeOff: "Restoring a deleted row fails once its value has been taken.",
        code,
      },
    ];
  }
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
      edit: { entities: [withPartialKeys(entity, [key])], operations },
    },
  ];
};
