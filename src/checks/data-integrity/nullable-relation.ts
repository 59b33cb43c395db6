import { readsOf, type StatementUse, type StepUse, stepsOf } from "../../analysis/access/of-tables.js";
import { droppingJoin, holderOf } from "../../analysis/relations/optional.js";
import {
  evidenceFrom,
  isFullyDeclared,
  nameOf,
  relationsOf,
  requiredColumns,
} from "../../analysis/relations/relations.js";
import { evidenceOf, insertedInto, pinnedValue } from "../../analysis/statements.js";
import { isRowCountChecked } from "../../analysis/steps.js";
import type { Flaw } from "../../fixes/flaw.js";
import { leftJoin } from "../../fixes/relations/left-join.js";
import { requireReference } from "../../fixes/relations/require-reference.js";
import { type Design, named } from "../../model/design.js";
import type { Relation } from "../../model/entity.js";
import type { Expr } from "../../model/sql.js";
import { expressionsOfStep, type Step, statementOf } from "../../model/steps.js";
import { variablesIn } from "../../sql/walk.js";
import type { Guide, Rule } from "../rule.js";

const guide: Guide = {
  level: "low",
  what: "An inner join or a step relies on a reference that may be NULL.",
  why: "Rows without a parent vanish from the result, and no error says so.",
  mend: "Use a left join, test for NULL, or make the column NOT NULL.",
  example: `
 entities:
   vets:
     fields: {id: int primary key, name: text not null}
   pets:
     fields:
       id: int primary key
       vet_id: int references vets on delete set null
 operations:
   GET /pets/:id: |
     SELECT v.name FROM pets p
-      JOIN vets v ON v.id = p.vet_id
+      LEFT JOIN vets v ON v.id = p.vet_id
       WHERE p.id = :id
     require rows = 1
     show "Vet" = name`,
};

/** Whether a step goes wrong, and nobody notices, when the variable is NULL. */
function reliesOn(design: Design, use: StepUse, name: string, { reference }: Relation): boolean {
  const isIt = (expr: Expr | undefined): boolean => expr?.kind === "variable" && expr.name === name;
  const statement = statementOf(use.step);
  if (!statement) return use.step.kind === "call" && use.step.args.some(isIt);
  if (statement.kind === "insert") {
    const target = named(design.entities, statement.table);
    return (
      target?.columns.some((each) => each.notNull && insertedInto(target, statement, each.name).some(isIt)) ?? false
    );
  }
  const table = statement.kind === "select" ? statement.from[0]?.from : statement.table;
  const isLookUp = table === reference.parent && isIt(pinnedValue(statement.where, reference.parentColumns[0] ?? ""));
  return isLookUp && !isRowCountChecked(use);
}

function relyingStep(design: Design, { operation, step }: StatementUse, relation: Relation): Step | undefined {
  const name = holderOf(design, step, relation);
  if (name === undefined) return undefined;
  const steps = stepsOf(operation);
  for (const later of steps.slice(steps.indexOf(step) + 1)) {
    if ("condition" in later && expressionsOfStep(later).flatMap(variablesIn).includes(name)) return undefined;
    if (reliesOn(design, { operation, step: later }, name, relation)) return later;
  }
  return undefined;
}

function flawsOf(design: Design, relation: Relation, use: StatementUse): Flaw[] {
  const { child, reference } = relation;
  const { operation, statement } = use;
  const isJoin = statement.kind === "select" && droppingJoin(statement, relation) !== undefined;
  const step = isJoin ? use.step : relyingStep(design, use, relation);
  if (!step) return [];
  const readings = [...evidenceFrom(child, [reference]).readings, ...evidenceOf([use]).readings];
  const harm = isJoin
    ? `joins ${reference.parent} on ${nameOf(relation)}, which may be NULL, so rows of ${child.name} without one vanish from the result`
    : `uses ${nameOf(relation)} as if it always named a row of ${reference.parent}, but it may be NULL`;
  return [
    {
      subject: operation.name,
      detail: [child.name, ...reference.columns],
      span: step.span,
      severity: "low",
      confidence: readings.length > 0 ? "suspected" : "confirmed",
      readings,
      message: `${operation.name} ${harm}.`,
      test: `Run ${operation.name} on a row of ${child.name} whose ${reference.columns[0]} is NULL, and assert the result.`,
      site: { entity: child, reference, relations: [relation], operation, step },
    },
  ];
}

function isOptional(relation: Relation): boolean {
  const { child, reference } = relation;
  return isFullyDeclared(child) && reference.columns.length === 1 && requiredColumns(relation).length === 0;
}

export const nullableRelation: Rule = {
  id: "nullable-relation",
  check: "data-integrity",
  guide,
  fixes: [leftJoin, requireReference],
  find: ({ design }) =>
    relationsOf(design)
      .filter(isOptional)
      .flatMap((relation) => readsOf(design, relation.child.name).flatMap((use) => flawsOf(design, relation, use))),
};
