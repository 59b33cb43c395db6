import { boundColumns, variablesOfStep } from "../checks/statements.js";
import { type Design, named, type Operation } from "../model/design.js";
import { primaryKeyOf } from "../model/entity.js";
import type { Expr, Select } from "../model/sql.js";
import { allSteps, replaceSteps, type Step, type Steps, statementOf } from "../model/steps.js";
import { column } from "../sql/build.js";
import { andAll, conjuncts, variablesIn } from "../sql/walk.js";
import { guarded, negated, pinsOf, substituted, tableOf, textOf, unqualified } from "./editing/conditions.js";
import * as flow from "./editing/flow.js";
import { writingAtOnce } from "./editing/transactions.js";
import type { Proposal, Technique } from "./types.js";

type UpdateStep = flow.SqlStep<"update">;

/** What an update took from an earlier read of its row, restated in terms of the row as it is now. */
interface Dependence {
  /** The variables that stand for columns, or for sums made from them. */
  readonly values: Map<string, Expr>;
  readonly guards: Expr[];
  /** What is left of the steps between the two, once the update does their work. */
  readonly left: Map<Step, Steps>;
}

function readsSameRow(step: Step, { statement }: UpdateStep): boolean {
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
  const entity = named(design.entities, tableOf(query) ?? "");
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

function dependenceOn(values: Map<string, Expr>, between: Steps, update: Step): Dependence {
  const dependence: Dependence = { values, guards: [], left: new Map() };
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
    const isRowCheck = (part: Expr): boolean => index === 0 && /^rows (= 1|> 0)$/.test(textOf(part).replace(":", ""));
    const condition = andAll(parts.filter((part) => !depends(part) && !isRowCheck(part)));
    if (conjuncts(condition).length < parts.length)
      dependence.left.set(step, condition ? [{ ...step, condition }] : []);
  }
  return dependence;
}

/** The steps without the read, where nothing else needs it. */
function withoutRead(
  design: Design,
  steps: Steps,
  read: Step,
  update: Step,
  { values, left }: Dependence,
): Steps | undefined {
  const slim = replaceSteps(steps, (step) => (step === read ? [] : left.get(step)));
  const gone = [...values.keys(), ...boundColumns(read).keys()].filter((name) => !variablesOfStep(read).includes(name));
  const [next] = flow.stepsAfter(steps, read);
  const isNeeded =
    read.kind !== "sql" ||
    (next && flow.usesRows(next) && left.get(next)?.length !== 0) ||
    allSteps(slim).some((step) => variablesOfStep(step).some((name) => gone.includes(name))) ||
    flow.stepsBefore(slim, update).some((step) => flow.isEffect(design, step));
  return isNeeded ? undefined : slim;
}

function proposalsFor(design: Design, operation: Operation, update: UpdateStep): Proposal[] {
  const earlier = flow.stepsBefore(operation.steps, update);
  const read = earlier.findLast((step) => readsSameRow(step, update));
  const query = read && statementOf(read);
  if (!read || query?.kind !== "select") return [];
  const dependence = dependenceOn(columnsBound(design, read, query), earlier.slice(earlier.indexOf(read) + 1), update);
  const set = update.statement.set.map((each) => ({ ...each, value: substituted(each.value, dependence.values) }));
  const atomic = guarded(update, [...conjuncts(query.where).map(unqualified), ...dependence.guards], { set });
  const isGuarded = conjuncts(atomic.statement.where).length > conjuncts(update.statement.where).length;
  if (
    !isGuarded &&
    set.every(({ value }, at) => JSON.stringify(value) === JSON.stringify(update.statement.set[at]?.value))
  )
    return [];
  const kept = flow.replacing(operation.steps, update, atomic);
  const slim = withoutRead(design, kept, read, atomic, dependence);
  const needsCheck = isGuarded || (slim && flow.usesRows(flow.stepsAfter(kept, read)[0]));
  const finished = (steps: Steps): Operation[] => {
    const checked = needsCheck ? flow.checkingRows(steps, atomic) : steps;
    const followsWrite = flow.stepsBefore(steps, atomic).some(flow.writesRows);
    return [{ ...operation, steps: needsCheck && followsWrite ? writingAtOnce(checked) : checked }];
  };
  const claiming = isGuarded ? flow.claimingFirst(design, kept, atomic) : kept;
  const first = {
    title: "Claim the row in one statement, before anything leaves the system",
    tradeOff: `${flow.TURNED_AWAY} The row says so before the effect has happened.`,
    edit: { operations: finished(claiming) },
  };
  const inPlace = {
    title: isGuarded ? "Check and write in one statement" : "Let the database compute the new value",
    tradeOff: isGuarded ? flow.TURNED_AWAY : "The new value must be one that SQL can work out.",
    edit: { operations: finished(slim ?? kept) },
  };
  return claiming === kept ? [inPlace] : [first, inPlace];
}

export const guardedUpdate: Technique = {
  rules: [
    "lost-update",
    "double-spend",
    "conflicting-transition",
    "check-then-act",
    "negative-quantity",
    "illegal-transition",
    "version-regression",
  ],
  propose({ site }, design) {
    const { operation } = site;
    const updates = flow.suspectsOf(site).filter((step) => flow.isSql(step, "update"));
    return operation ? updates.flatMap((update) => proposalsFor(design, operation, update)).slice(0, 2) : [];
  },
};
