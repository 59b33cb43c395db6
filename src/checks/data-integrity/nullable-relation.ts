import { type Design, named } from "../../model/design.js";
import type { Expr, Select, Source } from "../../model/sql.js";
import { expressionsOfStep, type Step, statementOf } from "../../model/steps.js";
import { allExpressions, conjuncts, labelOf, variablesIn } from "../../sql/walk.js";
import {
  boundColumns,
  evidenceOf,
  insertedInto,
  ownersIn,
  pinnedValue,
  readsOf,
  type StepUse,
  stepsOf,
  type Use,
} from "../statements.js";
import { isRowCountChecked } from "../step-edits.js";
import type { Flaw, Relation, Rule } from "../types.js";
import { evidenceFrom, isFullyDeclared, nameOf, relationsOf, requiredColumns } from "./relations.js";

function namesColumn(expr: Expr | undefined, name: string): boolean {
  return expr !== undefined && allExpressions(expr).some((part) => part.kind === "column" && part.name === name);
}

/** The inner join that drops children with no parent. Not where the query starts from the parent, or picks by it. */
export function droppingJoin(query: Select, { child, reference }: Relation): Source | undefined {
  const [column = ""] = reference.columns;
  const start = query.from.findIndex(({ from, join }) => from === child.name && join === "inner");
  const [own, ...later] = start < 0 ? [] : query.from.slice(start);
  if (!own || namesColumn(query.where, column)) return undefined;
  const isReference = (side: Expr): boolean =>
    side.kind === "column" && side.name === column && (side.table ?? labelOf(own)) === labelOf(own);
  const joinsOnIt = ({ on }: Source): boolean =>
    conjuncts(on).some(
      (part) => part.kind === "binary" && part.op === "=" && [part.left, part.right].some(isReference),
    );
  const isFiltered = (source: Source): boolean =>
    conjuncts(query.where)
      .flatMap(allExpressions)
      .some((part) => part.kind === "column" && part.table === labelOf(source));
  return later.find(
    (each) => each.from === reference.parent && each.join === "inner" && joinsOnIt(each) && !isFiltered(each),
  );
}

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

/** The variable in which a step leaves the reference, unless its query rules NULL out. */
export function holderOf(design: Design, step: Step, { child, reference }: Relation): string | undefined {
  const [column = ""] = reference.columns;
  const statement = statementOf(step);
  if (statement?.kind !== "select" || namesColumn(statement.where, column)) return undefined;
  const owners = ownersIn(design, step);
  return [...boundColumns(step)].find(([, node]) => node.name === column && owners.get(node) === child.name)?.[0];
}

function relyingStep(design: Design, { operation, step }: Use, relation: Relation): Step | undefined {
  const name = holderOf(design, step, relation);
  if (name === undefined) return undefined;
  const steps = stepsOf(operation);
  for (const later of steps.slice(steps.indexOf(step) + 1)) {
    if ("condition" in later && expressionsOfStep(later).flatMap(variablesIn).includes(name)) return undefined;
    if (reliesOn(design, { operation, step: later }, name, relation)) return later;
  }
  return undefined;
}

function flawsOf(design: Design, relation: Relation, use: Use): Flaw[] {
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
      rule: "nullable-relation",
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
  check: ({ design }) =>
    relationsOf(design)
      .filter(isOptional)
      .flatMap((relation) => readsOf(design, relation.child.name).flatMap((use) => flawsOf(design, relation, use))),
};
