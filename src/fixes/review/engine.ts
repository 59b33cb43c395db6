/** What the model runs, and the design's database would refuse. */
import { refusedDefinitions, refusedSteps } from "../../analysis/refusals.js";
import { type Design, named, type Operation } from "../../model/design.js";
import { applyEdit, type Edit } from "../../model/edit.js";
import { ENGINES, engineOf } from "../../model/engines/index.js";
import type { Column, Entity, Reference } from "../../model/entity.js";
import { allSteps } from "../../model/steps.js";
import { printStatement } from "../../sql/print/index.js";
import { lackedBySqlite } from "../../sql/refusals/sqlite.js";
import { engineOfStatement, sentBy } from "../../sql/stores.js";
import { printStepLine } from "../../write/steps.js";
import { isLongText } from "../editing/mysql.js";
import { changesIn } from "./change.js";

function inSteps(design: Design, operation: Operation | undefined): number {
  return operation ? refusedSteps(design, operation).filter(({ cause }) => cause !== "spelling").length : 0;
}

function familyOf(column: Column | undefined): string | undefined {
  if (!column?.type || column.kind === "unknown") return undefined;
  return column.kind === "decimal" ? "integer" : column.kind;
}

/** A foreign key needs columns that can be compared. SQLite compares any. */
function isMistyped(design: Design, child: Entity, { columns, parent, parentColumns }: Reference): boolean {
  const parents = named(design.entities, parent)?.columns ?? [];
  return columns.some((name, at) => {
    const [own, other] = [named(child.columns, name), named(parents, parentColumns[at] ?? "")].map(familyOf);
    return own && other && own !== other && engineOf(design, child) !== "sqlite";
  });
}

/** Only the constraints that the edit adds or changes are looked at. */
function isRefusedTable(edited: Design, entity: Entity, original: Entity | undefined): boolean {
  const added = <Part>(now: readonly Part[], was: readonly Part[] = []): Part[] =>
    now.filter((part) => !was.includes(part));
  const own = {
    ...entity,
    keys: added(entity.keys, original?.keys),
    checks: added(entity.checks, original?.checks),
    references: added(entity.references, original?.references),
  };
  const bare = { ...entity, keys: [], checks: [], references: [] };
  const count = (design: Design, table: Entity | undefined): number =>
    table ? refusedDefinitions(design, table).length : 0;
  const onLongText = own.keys.some(({ columns }) => columns.some((name) => isLongText(named(entity.columns, name))));
  return (
    count(edited, entity) > count(edited, original) ||
    count(edited, own) > count(edited, bare) ||
    (onLongText && engineOf(edited, entity) === "mysql") ||
    own.references.some((reference) => reference.enforced && isMistyped(edited, entity, reference))
  );
}

/** Whether the edit adds anything that the engine refuses. What the author wrote is not held against it. */
export function isRefusedByEngine(design: Design, edit: Edit): boolean {
  const edited = applyEdit(design, edit);
  return (
    changesIn(design, edit).some(({ operation, original }) => inSteps(edited, operation) > inSteps(design, original)) ||
    (edit.entities ?? []).some((entity) => isRefusedTable(edited, entity, named(design.entities, entity.name)))
  );
}

/** Why a step that the edit rewrites cannot be sent as it is shown: it keeps a part that the author must mend first. */
export function keptRefusal(design: Design, edit: Edit): string | undefined {
  const edited = applyEdit(design, edit);
  const [first] = changesIn(design, edit).flatMap(({ operation, original }) => {
    const written = new Set(allSteps(original?.steps ?? []).map((step) => printStepLine(step, design.database)));
    const fresh = allSteps(operation.steps).filter((step) => !written.has(printStepLine(step, design.database)));
    const lacked = fresh.flatMap(sentBy).flatMap((statement) => {
      const isSqlite = engineOfStatement(edited, statement) === "sqlite";
      const word = isSqlite && lackedBySqlite(printStatement(statement, "sqlite"));
      return word ? [{ engine: "sqlite", reason: `has no ${word}` } as const] : [];
    });
    return [...refusedSteps(edited, operation).filter(({ step }) => step && fresh.includes(step)), ...lacked];
  });
  return first && `It cannot be sent as it stands: ${ENGINES[first.engine].title} ${first.reason}.`;
}
