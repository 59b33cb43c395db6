import { type Design, named } from "../../model/design.js";
import { type Entity, primaryKeyOf } from "../../model/entity.js";
import type { ColumnExpr } from "../../model/sql.js";
import { expressionsOfStep, type Step, statementOf } from "../../model/steps.js";
import { subExpressions, variablesIn } from "../../sql/walk.js";
import { readsOf, type StatementUse, stepsOf, type TableWrite, writesTo } from "../access/of-tables.js";
import { ownersIn, pinnedValue } from "../statements.js";

/** The columns that get a value only together with the mark, as the day of the purge does. */
function companionsOfMark(design: Design, entity: Entity): string[] {
  const setBy = ({ statement }: TableWrite): readonly string[] => {
    if (statement.kind === "delete") return [];
    if (statement.kind === "update") return statement.set.map(({ column }) => column);
    return statement.columns.length > 0 ? statement.columns : entity.columns.map(({ name }) => name);
  };
  const writes = writesTo(design, entity.name);
  const marks = (write: TableWrite): boolean =>
    write.statement.kind === "update" && setBy(write).includes(entity.softDelete ?? "");
  const isEmptyAtFirst = (name: string): boolean => {
    const column = named(entity.columns, name);
    return column !== undefined && !column.notNull && column.default === undefined;
  };
  return writes
    .filter(marks)
    .flatMap(setBy)
    .filter((name) => isEmptyAtFirst(name) && writes.every((write) => marks(write) || !setBy(write).includes(name)));
}

/** Returning a companion says nothing, but a test of it tells deleted rows from live ones. */
function mentionsMark(design: Design, entity: Entity, step: Step): boolean {
  const statement = statementOf(step);
  const tested = statement && statement.kind !== "insert" && statement.where ? subExpressions(statement.where) : [];
  const isMark = (column: ColumnExpr): boolean =>
    column.name === entity.softDelete ||
    (tested.includes(column) && companionsOfMark(design, entity).includes(column.name));
  return [...ownersIn(design, step)].some(([column, table]) => table === entity.name && isMark(column));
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
