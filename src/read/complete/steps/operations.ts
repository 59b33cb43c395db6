import { MOST_RETRIES, MOST_WHILE_LAPS } from "../../../model/control.js";
import type { Operation, Trigger } from "../../../model/design.js";
import { ENGINES } from "../../../model/engines/index.js";
import { allSteps, expressionsOfStep, type Step, type Steps, statementOf } from "../../../model/steps.js";
import { compact } from "../../../sql/build.js";
import { engineOfStep, type Stored } from "../../../sql/stores.js";
import { allExpressions } from "../../../sql/walk.js";
import type { Part } from "../../draft.js";
import { spellingKey } from "../../names.js";
import { didYouMean } from "../../suggest.js";
import type { Context } from "../context.js";
import { beginningAtWrites } from "../engines.js";
import type { NameSite } from "../remarks.js";
import type { CatalogTable } from "../schema/catalog.js";
import { Unreadable } from "./inserts.js";
import { withLevels } from "./isolation-levels.js";
import { mapStep, mapSteps } from "./map-step.js";
import { freeUses, namesBoundBy } from "./parameters.js";
import { openStarredTable, resolveExpression, resolveStatement } from "./statements.js";
import { checkTransactions } from "./transactions.js";
import { checkBareNames, spellVariables, unreadStep } from "./variables.js";

function resourceNamed(name: string, site: NameSite, { resources }: Context): string {
  const known = resources.get(name)?.name;
  if (known !== undefined) return known;
  const mend = `Declare it under \`resources\`, as in \`${name}: {in: cache}\`.`;
  site.fail(`the resource \`${name}\` is not declared`, didYouMean(name, resources.names()) ?? mend);
  return name;
}

function withNames(step: Step, site: NameSite, context: Context): Step {
  const { services } = context;
  if ("place" in step)
    return { ...step, place: { ...step.place, resource: resourceNamed(step.place.resource, site, context) } };
  if ("resource" in step) return { ...step, resource: resourceNamed(step.resource, site, context) };
  if (step.kind === "control" && step.control.kind === "lock tables") {
    const locks = step.control.locks.map((lock) => ({
      ...lock,
      table: context.catalog.table(lock.table, step.span).name,
    }));
    return { ...step, control: { ...step.control, locks } };
  }
  if (step.kind === "call") return { ...step, external: services.externals.use(step.external, step.span) };
  if (step.kind !== "publish" && step.kind !== "cancel") return step;
  const queue = services.queues.use(step.queue, step.span);
  const { spell } = services.fieldsOf(queue);
  return { ...step, queue, fields: step.fields.map((field) => ({ ...field, name: spell(field.name) })) };
}

function resolveStep(step: Step, lenient: boolean, context: Context): Step {
  const { catalog, remarks, textOf } = context;
  const fail = (message: string, mend: string): void => {
    if (lenient) throw new Unreadable(message);
    remarks.report({ span: step.span, message, mend });
  };
  const site = { span: step.span, lenient, fail };
  try {
    return mapStep(withNames(step, site, context), {
      expression: (expr) => resolveExpression(expr, catalog, site),
      statement: (statement) => resolveStatement(statement, catalog, site),
    });
  } catch (error) {
    if (error instanceof Unreadable) return unreadStep(step, error.message, textOf);
    throw error;
  }
}

function resolveTrigger({ trigger, span }: Part<Operation>, context: Context): Trigger {
  if (trigger?.kind === "queue") return { ...trigger, queue: context.services.queues.use(trigger.queue, span) };
  if (trigger?.kind !== "evict") return trigger ?? { kind: "request" };
  return { ...trigger, resource: resourceNamed(trigger.resource, context.remarks.siteAt(span), context) };
}

/** After `SELECT *` from a table whose columns are not all known, a bare name shows one of them. */
function addStarredColumns(steps: Steps, { catalog }: Context): void {
  const bound = new Set(["rows"]);
  let starred: CatalogTable | undefined;
  for (const step of allSteps(steps)) {
    for (const expr of expressionsOfStep(step).flatMap(allExpressions)) {
      if (expr.kind !== "variable") continue;
      if (expr.bare && !bound.has(spellingKey(expr.name))) starred?.ensure(expr.name, step.span);
      bound.add(spellingKey(expr.name));
    }
    for (const name of namesBoundBy(step, catalog.columnsOf)) bound.add(spellingKey(name));
    const statement = statementOf(step);
    starred = (statement && openStarredTable(statement, catalog)) ?? starred;
  }
}

/** An operation whose tables, columns, resources, queues and externals are spelled as they are declared. */
export function resolveOperation(part: Part<Operation>, context: Context): Operation {
  const { confidence = "confirmed" } = part;
  const trigger = resolveTrigger(part, context);
  const steps = mapSteps(part.steps ?? [], (step) => resolveStep(step, confidence === "suspected", context));
  addStarredColumns(steps, context);
  return { ...compact(part), confidence, trigger, steps };
}

function checkParams(operation: Operation, { catalog, remarks }: Context): void {
  if (!operation.params) return;
  const used = new Set(freeUses(operation, catalog.columnsOf).map(({ name }) => name));
  for (const name of Object.keys(operation.params).filter((each) => !used.has(each))) {
    const text = `${operation.name} has values for \`${name}\`, which no step takes as a parameter.`;
    remarks.warnings.push({ span: operation.span, text: `${text} ${didYouMean(name, used) ?? ""}`.trim() });
  }
}

function noteBounds({ name, steps }: Operation, remarks: Context["remarks"]): void {
  for (const step of allSteps(steps)) {
    if (step.kind === "while")
      remarks.assume(
        step.span,
        `In ${name}, a run that needs over ${MOST_WHILE_LAPS} laps of \`while\` is not judged.`,
      );
    if (step.kind === "retry" && step.tries > MOST_RETRIES)
      remarks.assume(step.span, `In ${name}, \`retry ${step.tries}\` is explored as \`retry ${MOST_RETRIES}\`.`);
  }
}

/** Runs once every table has all its columns and every queue its fields, since those decide what is bound. */
export function bindOperation(resolved: Operation, stored: Stored, context: Context): Operation {
  const { catalog, services, remarks, textOf } = context;
  const fields = resolved.trigger.kind === "queue" ? services.fieldsOf(resolved.trigger.queue).names : [];
  const spelled = spellVariables(resolved, fields, catalog.columnsOf);
  const operation = { ...spelled, steps: checkBareNames(spelled, catalog.columnsOf, remarks, textOf) };
  checkParams(operation, context);
  noteBounds(operation, remarks);
  const begin = allSteps(operation.steps).find(({ kind }) => kind === "begin");
  const engine = begin ? engineOfStep(stored, operation.steps, begin) : stored.database;
  const isMoved = operation.confidence === "suspected" && ENGINES[engine].transactionsOnlyWrite;
  const steps = withLevels(isMoved ? beginningAtWrites(operation.steps) : operation.steps, engine, remarks);
  return { ...operation, steps: checkTransactions({ ...operation, steps }, engine, remarks) };
}
