/** Where steps name a state. */

import { memoised, unique } from "../../model/collections.js";
import type { Design, Operation } from "../../model/design.js";
import type { Entity, Lifecycle } from "../../model/entity.js";
import type { Expr } from "../../model/sql.js";
import { expressionsOfStep, type Step, statementOf } from "../../model/steps.js";
import { spellingKey } from "../../read/names.js";
import { outputNames } from "../../sql/output-names.js";
import { allExpressions, conjuncts } from "../../sql/walk.js";
import { readsOf, type StepUse, stepsOf, type TableWrite, writesTo } from "../access/of-tables.js";
import { assignedTo, boundColumns, insertedInto, ownersIn } from "../statements.js";
import { stepsUpTo } from "../steps.js";

export interface StateUse extends StepUse {
  /** As the step spells it. */
  readonly state: string;
  readonly kind: "inserts" | "writes" | "tests";
}

const spellings = memoised((lifecycle: Lifecycle) => ({
  exact: new Set(lifecycle.states.map(({ name }) => name)),
  loose: new Map(lifecycle.states.map(({ name }) => [spellingKey(name), name])),
}));

export function hasState(lifecycle: Lifecycle, name: string): boolean {
  return spellings(lifecycle).loose.has(spellingKey(name));
}

/** The lifecycle's spelling of a state; the name itself when the lifecycle lacks it. */
export function spelledIn(lifecycle: Lifecycle, name: string): string {
  const { exact, loose } = spellings(lifecycle);
  return exact.has(name) ? name : (loose.get(spellingKey(name)) ?? name);
}

/** The texts that an expression is known to give. */
export function textsOf(expr: Expr | undefined): string[] {
  if (expr?.kind === "literal") return typeof expr.value === "string" ? [expr.value] : [];
  if (expr?.kind === "cast") return textsOf(expr.operand);
  return expr?.kind === "case" ? [...expr.branches.map(({ result }) => result), expr.otherwise].flatMap(textsOf) : [];
}

function comparedWith(expr: Expr, isField: (expr: Expr) => boolean): string[] {
  if (expr.kind === "in") return isField(expr.operand) ? expr.list.flatMap(textsOf) : [];
  if (expr.kind !== "binary" || (expr.op !== "=" && expr.op !== "<>")) return [];
  if (isField(expr.left)) return textsOf(expr.right);
  return isField(expr.right) ? textsOf(expr.left) : [];
}

/** The states that a condition confines the field to; undefined when it leaves the field open. */
export function statesRequiredBy(condition: Expr | undefined, field: string): string[] | undefined {
  const isField = (expr: Expr): boolean => (expr.kind === "column" || expr.kind === "variable") && expr.name === field;
  return conjuncts(condition)
    .filter((part) => (part.kind === "in" ? !part.negated : part.kind === "binary" && part.op === "="))
    .map((part) => comparedWith(part, isField))
    .find((states) => states.length > 0);
}

function rebound(step: Step): string[] {
  const statement = statementOf(step);
  if (statement) return outputNames(statement, () => undefined);
  if (step.kind === "call") return step.result === undefined ? [] : [step.result];
  return "name" in step ? [step.name] : [];
}

function testsIn(design: Design, operation: Operation, table: string, field: string): StateUse[] {
  const holders = new Set<string>();
  return stepsOf(operation).flatMap((step) => {
    const owners = ownersIn(design, step);
    const isField = (expr: Expr): boolean =>
      expr.kind === "variable"
        ? holders.has(expr.name)
        : expr.kind === "column" && expr.name === field && owners.get(expr) === table;
    const statement = statementOf(step);
    const states = (statement ? [statement] : expressionsOfStep(step))
      .flatMap(allExpressions)
      .flatMap((expr) => comparedWith(expr, isField));
    for (const name of rebound(step)) holders.delete(name);
    for (const [name, column] of boundColumns(step)) if (isField(column)) holders.add(name);
    return states.map((state) => ({ operation, step, state, kind: "tests" }));
  });
}

export function insertedStates(design: Design, entity: Entity, field: string): StateUse[] {
  return writesTo(design, entity.name).flatMap(({ operation, step, statement }) =>
    (statement.kind === "insert" ? insertedInto(entity, statement, field) : [])
      .flatMap(textsOf)
      .map((state) => ({ operation, step, state, kind: "inserts" })),
  );
}

/** The statements that change the field of a row that exists. */
export function movesOf(design: Design, entity: Entity, field: string): TableWrite[] {
  return writesTo(design, entity.name).filter(({ statement }) => assignedTo(statement, field));
}

export function stateUsesOf(design: Design, entity: Entity, field: string): StateUse[] {
  const written = movesOf(design, entity, field).flatMap(({ operation, step, statement }) =>
    textsOf(assignedTo(statement, field)).map((state): StateUse => ({ operation, step, state, kind: "writes" })),
  );
  const users = unique([...writesTo(design, entity.name), ...readsOf(design, entity.name)].map((use) => use.operation));
  const tested = users.flatMap((operation) => testsIn(design, operation, entity.name, field));
  return [...insertedStates(design, entity, field), ...written, ...tested];
}

/** The states that a move may start from, as far as its own condition or an earlier `require` says. */
export function sourceStates(lifecycle: Lifecycle, move: TableWrite): string[] | undefined {
  const own = move.statement.kind === "update" ? move.statement.where : undefined;
  const earlier = stepsUpTo(move).flatMap((step) => (step.kind === "require" ? [step.condition] : []));
  return [own, ...earlier.reverse()]
    .map((condition) => statesRequiredBy(condition, lifecycle.field))
    .find((states) => states !== undefined)
    ?.map((state) => spelledIn(lifecycle, state));
}
