/** How a write rests on an earlier read of its own row. */

import { boundColumns, entityOf, pinsOf, tableOf, variablesOfStep } from "../../analysis/statements.js";
import { demandsRow, isEffect } from "../../analysis/steps.js";
import type { Design } from "../../model/design.js";
import { primaryKeyOf } from "../../model/entity.js";
import type { Expr, Select } from "../../model/sql.js";
import { allSteps, replaceSteps, type Step, type Steps, statementOf } from "../../model/steps.js";
import { column } from "../../sql/build.js";
import { negated } from "../../sql/compose.js";
import { andAll, conjuncts, variablesIn } from "../../sql/walk.js";
import { substituted, textOf, unqualified } from "./conditions.js";
import * as flow from "./flow.js";

type RowWrite = flow.SqlStep<"update"> | flow.SqlStep<"insert">;

/** What an update took from an earlier read of its row, restated in terms of the row as it is now. */
interface Dependence {
  readonly read: Step;
  readonly query: Select;
  /** The variables that stand for columns, or for sums made from them. */
  readonly values: Map<string, Expr>;
  readonly guards: Expr[];
  /** What is left of the steps between the two, once the update does their work. */
  readonly left: Map<Step, Steps>;
}

function readsSameRow(step: Step, { statement }: RowWrite): boolean {
  const query = statementOf(step);
  if (query?.kind !== "select" || tableOf(query) !== statement.table || query.groupBy.length) return false;
  const [read, bound] = [pinsOf(query), boundColumns(step)];
  return [...pinsOf(statement)].some(([name, value]) => {
    const earlier = read.get(name);
    return (
      (earlier && textOf(earlier) === textOf(value)) ||
      (value.kind === "variable" && bound.get(value.name)?.name === name)
    );
  });
}

function columnsBound(design: Design, read: Step, query: Select): Map<string, Expr> {
  const entity = entityOf(design, query);
  const all = query.items.some(({ kind }) => kind === "all") ? (entity?.columns ?? []) : [];
  const bound = [...all.map(({ name }) => [name, column(name)] as const), ...boundColumns(read)];
  const [key, given] = [entity ? primaryKeyOf(entity) : [], variablesIn(query)];
  return new Map(
    bound
      .filter(([name, { name: own }]) => !key.includes(own) && !given.includes(name))
      .map(([name, expr]) => [name, unqualified(expr)]),
  );
}

/** What must hold for the update to be reached past this step. */
function conditionOf(step: Step, update: Step): Expr | undefined {
  if (step.kind === "require") return step.condition;
  if (step.kind !== "if") return undefined;
  if (allSteps(step.body).includes(update)) return step.condition;
  return allSteps(step.otherwise).includes(update) || step.body.at(-1)?.kind === "end"
    ? negated(step.condition)
    : undefined;
}

/** Undefined where no earlier step reads the row that the write changes. */
export function dependenceOf(design: Design, steps: Steps, update: RowWrite): Dependence | undefined {
  const earlier = flow.stepsBefore(steps, update);
  const read = earlier.findLast((step) => readsSameRow(step, update));
  const query = read && statementOf(read);
  if (!read || query?.kind !== "select") return undefined;
  const values = columnsBound(design, read, query);
  const between = earlier.slice(earlier.indexOf(read) + 1);
  const dependence: Dependence = { read, query, values, guards: [], left: new Map() };
  const depends = (expr: Expr): boolean =>
    variablesIn(expr).some((name) => values.has(name)) && !variablesIn(expr).includes("rows");
  for (const [index, step] of between.entries()) {
    if (step.kind === "let" && depends(step.value)) {
      values.set(step.name, substituted(step.value, values));
      dependence.left.set(step, []);
    }
    const parts = conjuncts(conditionOf(step, update));
    dependence.guards.push(...parts.filter(depends).map((part) => substituted(part, values)));
    if (step.kind !== "require") continue;
    const condition = andAll(parts.filter((part) => !depends(part) && !(index === 0 && demandsRow(part))));
    if (conjuncts(condition).length < parts.length)
      dependence.left.set(step, condition ? [{ ...step, condition }] : []);
  }
  return dependence;
}

/** The steps without the read, where nothing else needs it. */
export function withoutRead(
  design: Design,
  steps: Steps,
  update: Step,
  { read, values, left }: Dependence,
): Steps | undefined {
  const slim = replaceSteps(steps, (step) => (step === read ? [] : left.get(step)));
  const gone = [...values.keys(), ...boundColumns(read).keys()].filter((name) => !variablesOfStep(read).includes(name));
  const [next] = flow.stepsAfter(steps, read);
  const isNeeded =
    read.kind !== "sql" ||
    (next && flow.usesRows(next) && left.get(next)?.length !== 0) ||
    allSteps(slim).some((step) => variablesOfStep(step).some((name) => gone.includes(name))) ||
    flow.stepsBefore(slim, update).some((step) => isEffect(design, step));
  return isNeeded ? undefined : slim;
}
