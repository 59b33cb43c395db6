/** What the model runs, and the design's database would refuse. */
import { refusedDefinitions, refusedSteps } from "../../analysis/refusals.js";
import { type Design, named, type Operation } from "../../model/design.js";
import { applyEdit, type Edit } from "../../model/edit.js";
import { engineOf } from "../../model/engines/index.js";
import type { Entity } from "../../model/entity.js";
import { isLongText } from "../editing/mysql.js";
import { changesIn } from "./change.js";

function inSteps(design: Design, operation: Operation | undefined): number {
  return operation ? refusedSteps(design, operation).filter(({ cause }) => cause !== "spelling").length : 0;
}

function inTable(design: Design, entity: Entity | undefined): number {
  if (!entity) return 0;
  const onLongText = entity.keys.filter(
    ({ columns }) =>
      engineOf(design, entity) === "mysql" && columns.some((name) => isLongText(named(entity.columns, name))),
  );
  return refusedDefinitions(design, entity).length + onLongText.length;
}

/** Whether the edit adds anything that the engine refuses. What the author wrote is not held against it. */
export function isRefusedByEngine(design: Design, edit: Edit): boolean {
  const edited = applyEdit(design, edit);
  return (
    changesIn(design, edit).some(({ operation, original }) => inSteps(edited, operation) > inSteps(design, original)) ||
    (edit.entities ?? []).some(
      (entity) => inTable(edited, entity) > inTable(design, named(design.entities, entity.name)),
    )
  );
}
