import { groupBy } from "../../model/collections.js";
import type { Design } from "../../model/design.js";
import type { Edit } from "../../model/edit.js";
import { type Entity, primaryKeyOf } from "../../model/entity.js";
import { expressionsOfStep, type Step, statementOf } from "../../model/steps.js";
import { variablesIn } from "../../sql/walk.js";
import { evidenceOf, ownersIn, pinnedValue, readsOf, stepsOf, type Use } from "../statements.js";
import { editSteps, withStatements } from "../step-edits.js";
import type { Flaw, Inquiry, Rule } from "../types.js";
import { readingLiveRows } from "./marks.js";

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
function isCheckedNearby(design: Design, entity: Entity, { operation, step }: Use): boolean {
  const steps = stepsOf(operation);
  const at = steps.indexOf(step);
  const row = rowOf(entity, step);
  const foundLive = (other: Step): boolean => rowOf(entity, other) === row && mentionsMark(design, entity, other);
  const testsMark = (other: Step): boolean =>
    expressionsOfStep(other).some((expr) => variablesIn(expr).includes(entity.softDelete ?? ""));
  return (row !== undefined && steps.slice(0, at).some(foundLive)) || steps.slice(at).some(testsMark);
}

/** A sentence such as "look up the user" does not say which rows the query leaves out. */
function isSpelledOut({ step }: Use): boolean {
  return step.prose === undefined || /\bselect\b.+\bfrom\b/is.test(step.prose);
}

function isMeant({ step }: Use): boolean {
  return "includingDeleted" in step && step.includingDeleted === true;
}

/** The queries that return an entity's soft-deleted rows without saying so. */
export function ghostReads(design: Design, entity: Entity): Use[] {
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

export function filterGhosts(entity: Entity, reads: readonly Use[]): Edit {
  return { operations: editSteps(reads, (step) => [withStatements(step, (each) => readingLiveRows(each, entity))]) };
}

function askWhetherMeant(entity: Entity, reads: readonly [Use, ...Use[]]): Inquiry {
  const [{ operation, step }] = reads;
  const sayingSo = (each: Step): Step[] => [
    each.kind === "sql" || each.kind === "forRows" ? { ...each, includingDeleted: true } : each,
  ];
  return {
    key: ["sees-deleted", operation.name, entity.name],
    text: `Is ${operation.name} meant to see deleted rows of ${entity.name}?`,
    span: step.span,
    options: [
      { key: "A", label: "No: leave them out", edit: filterGhosts(entity, reads) },
      { key: "B", label: "Yes: mark it `-- including deleted`", edit: { operations: editSteps(reads, sayingSo) } },
    ],
    recommended: "A",
  };
}

function flawOf(entity: Entity, reads: readonly [Use, ...Use[]]): Flaw {
  const [{ operation, step }] = reads;
  return {
    rule: "soft-delete-ghost",
    subject: operation.name,
    detail: [entity.name],
    span: step.span,
    severity: "high",
    ...evidenceOf([reads[0]]),
    message: `${operation.name} reads ${entity.name} and never mentions ${entity.softDelete}, so it treats deleted rows as if they were still there.`,
    test: `Delete a row of ${entity.name}, run ${operation.name}, and assert that the row plays no part in the result.`,
    site: { entity, operation, step },
    question: askWhetherMeant(entity, reads),
  };
}

export const softDeleteGhost: Rule = {
  id: "soft-delete-ghost",
  check: ({ design }) =>
    design.entities.flatMap((entity) =>
      [...groupBy(ghostReads(design, entity), ({ operation }) => operation).values()].map((reads) =>
        flawOf(entity, reads),
      ),
    ),
};
