import { stepsOf, type TableWrite } from "../../analysis/access/of-tables.js";
import { writesUnder } from "../../analysis/state/mirrors.js";
import { assignedTo, boundColumns, pinsOf, tableOf } from "../../analysis/statements.js";
import type { Design } from "../../model/design.js";
import type { Entity, Mirror } from "../../model/entity.js";
import type { Expr } from "../../model/sql.js";
import type { Step, Steps } from "../../model/steps.js";
import { binary, column, literal, variable } from "../../sql/build.js";
import { equals, updateOf } from "../../sql/compose.js";
import { mapStatement } from "../../sql/walk.js";
import * as flow from "../editing/flow.js";
import { sqlStep } from "../editing/steps.js";
import { inOneTransaction } from "../editing/transactions.js";
import { mirrorAt } from "../flaw.js";
import { offer, type Technique } from "../technique.js";
import { linkOf, summandOf } from "./tally.js";

/** The write, made to tell the value of each of these columns, and those values. */
function telling(
  design: Design,
  { step, statement }: TableWrite,
  names: readonly string[],
): { step: Step; values: Expr[] } | undefined {
  const known = (name: string): Expr | undefined => {
    const [bound] = [...boundColumns(step)].filter(([, expr]) => expr.name === name);
    return pinsOf(statement).get(name) ?? (bound && variable(bound[0]));
  };
  const missing = names.filter((name) => !known(name));
  if (step.kind !== "sql" || step.statement !== statement || (missing.length && design.database === "mysql"))
    return undefined;
  const returning = [
    ...statement.returning,
    ...missing.map((name) => ({ kind: "value", expr: column(name) }) as const),
  ];
  return {
    step: missing.length ? { ...step, statement: { ...statement, returning } } : step,
    values: names.map((name) => known(name) ?? variable(name)),
  };
}

/** Updates the copy in the same transaction: by the difference where that is known, else from its query. */
function keeping(
  design: Design,
  steps: Steps,
  write: TableWrite,
  entity: Entity,
  mirror: Mirror & { column: string },
): Steps {
  const { query } = mirror;
  const link = linkOf(query);
  const summand = write.statement.kind === "update" ? undefined : summandOf(query);
  const told =
    link && write.statement.table === tableOf(query)
      ? telling(design, write, [link.own, ...(summand ?? [])])
      : undefined;
  const [key, amount = literal(1)] = told?.values ?? [];
  if (!link || !told || !key) return steps;
  const fresh: Expr = {
    kind: "subquery",
    query: mapStatement(query, (expr) => (expr.kind === "variable" ? column(expr.name, entity.name) : expr)),
  };
  const value = summand ? binary(column(mirror.column), write.statement.kind === "insert" ? "+" : "-", amount) : fresh;
  const update = sqlStep(
    updateOf(entity.name, [{ column: mirror.column, value }], equals(column(link.field), key)),
    write.step.span,
  );
  const placed = flow.insertingAfter(flow.replacing(steps, write.step, told.step), told.step, update);
  return inOneTransaction(placed, [told.step, update]);
}

export const mirrorUpdate: Technique = ({ site }, design) => {
  const { entity, operation } = site;
  const mirror = mirrorAt(site);
  if (!entity || !mirror || !operation) return [];
  const keeps = stepsOf(operation).some(
    (step) =>
      flow.isSql(step, "update") && step.statement.table === entity.name && assignedTo(step.statement, mirror.column),
  );
  const writes = keeps ? [] : writesUnder(design, mirror.query).filter((write) => write.operation === operation);
  const operations = flow.changed([operation], ({ steps }) =>
    writes.reduce((done, write) => keeping(design, done, write, entity, mirror), steps),
  );
  const tradeOff = `Such writes now wait for each other on one row of ${entity.name}.`;
  return offer(`Update ${entity.name}.${mirror.column} in the same transaction`, tradeOff, operations);
};
