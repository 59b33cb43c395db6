import type { Design } from "../../model/design.js";
import { type Entity, primaryKeyOf } from "../../model/entity.js";
import { expressionsOfStep, type Step, statementOf } from "../../model/steps.js";
import { variablesIn } from "../../sql/walk.js";
import { readsOf, type StatementUse, stepsOf } from "../access/of-tables.js";
import { ownersIn, pinnedValue } from "../statements.js";

function mentionsMark(design: Design, entity: Entity, step: Step): boolean {
  return [...ownersIn(design, step)].some(([{ name }, table]) => table === entity.name && name === entity.softDelete);
}

/** The row's key as the step gives it, when the step is about one row of the entity. */
function rowOf(entity: Entity, step: Step): string | undefined {
  const statement = statementOf(step);
  const key = primaryKeyOf(entity);
  const values = statement && statement.kind !== "insert" ? key.map((name) => pinnedValue(statement.where, name)) : [];
  const names = values.map((value) => (value?.kind === "variable" ? value.name : undefined));
  return names.length > 0 && names.every(Boolean) ? names.join() : undefined;
}

/** An earlier step found this very row live, or a later one tests the mark that `SELECT *` bound. */
function isCheckedNearby(design: Design, entity: Entity, { operation, step }: StatementUse): boolean {
  const steps = stepsOf(operation);
  const at = steps.indexOf(step);
  const row = rowOf(entity, step);
  const foundLive = (other: Step): boolean => rowOf(entity, other) === row && mentionsMark(design, entity, other);
  const testsMark = (other: Step): boolean =>
    expressionsOfStep(other).some((expr) => variablesIn(expr).includes(entity.softDelete ?? ""));
  return (row !== undefined && steps.slice(0, at).some(foundLive)) || steps.slice(at).some(testsMark);
}

/** A sentence such as "look up the user" does not say which rows the query leaves out. */
function isSpelledOut({ step }: StatementUse): boolean {
  return step.prose === undefined || /\bselect\b.+\bfrom\b/is.test(step.prose);
}

function isMeant({ step }: StatementUse): boolean {
  return "includingDeleted" in step && step.includingDeleted === true;
}

/** The queries that return an entity's soft-deleted rows without saying so. */
export function ghostReads(design: Design, entity: Entity): StatementUse[] {
  if (entity.softDelete === undefined) return [];
  return readsOf(design, entity.name).filter(
    (use) =>
      use.statement.kind === "select" &&
      isSpelledOut(use) &&
      !isMeant(use) &&
      !mentionsMark(design, entity, use.step) &&
      !isCheckedNearby(design, entity, use),
  );
}
