/** What the model runs, and the design's database would refuse. */
import { stepsOf } from "../../analysis/statements.js";
import { statementsOfStep } from "../../explore/access/footprint.js";
import { type Design, named, type Operation } from "../../model/design.js";
import type { Edit } from "../../model/edit.js";
import type { Entity } from "../../model/entity.js";
import { refusalOf, refusedDefinitions } from "../../sql/refusals/index.js";
import { isLongText } from "../editing/mysql.js";
import { changesIn } from "./change.js";

/** Whether the edit adds anything that the engine refuses. What the author wrote is not held against it. */
export function isRefusedByEngine(design: Design, edit: Edit): boolean {
  const { database } = design;
  const asItWas = (table: string): Entity | undefined => named(design.entities, table);
  const asEdited = (table: string): Entity | undefined => named(edit.entities ?? [], table) ?? asItWas(table);
  const inSteps = (operation: Operation | undefined, entityOf: typeof asItWas): number =>
    (operation ? stepsOf(operation) : [])
      .flatMap(statementsOfStep)
      .filter((each) => refusalOf(each, database, entityOf)).length;
  const inTable = (entity: Entity | undefined, entityOf: typeof asItWas): number => {
    if (!entity) return 0;
    const onLongText = entity.keys.filter(
      ({ columns }) => database === "mysql" && columns.some((name) => isLongText(named(entity.columns, name))),
    );
    return refusedDefinitions(entity, database, { entityOf }).length + onLongText.length;
  };
  return (
    changesIn(design, edit).some(
      ({ operation, original }) => inSteps(operation, asEdited) > inSteps(original, asItWas),
    ) || (edit.entities ?? []).some((entity) => inTable(entity, asEdited) > inTable(asItWas(entity.name), asItWas))
  );
}
