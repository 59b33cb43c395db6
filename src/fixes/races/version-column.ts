import { writesTo } from "../../analysis/access/of-tables.js";
import { assignedTo, tableOf } from "../../analysis/statements.js";
import { named } from "../../model/design.js";
import { statementOf } from "../../model/steps.js";
import { column, variable } from "../../sql/build.js";
import { equals } from "../../sql/compose.js";
import { guarded, increment, isLockable } from "../editing/conditions.js";
import { counterColumn, withColumn } from "../editing/declarations.js";
import * as flow from "../editing/flow.js";
import { checkingWrite } from "../editing/row-checks.js";
import { editSteps } from "../editing/steps.js";
import { writingAtOnce } from "../editing/transactions.js";
import { suspectsOf } from "../flaw.js";
import type { Technique } from "../technique.js";

const VERSION = "version";
const SEEN = "seen_version";

function counting(step: flow.SqlStep<"update">): flow.SqlStep<"update"> {
  const { statement } = step;
  return assignedTo(statement, VERSION) ? step : guarded(step, [], { set: [...statement.set, increment(VERSION)] });
}

export const versionColumn: Technique = ({ site }, design) => {
  const { operation } = site;
  const update = suspectsOf(site).find((step) => flow.isSql(step, "update"));
  const entity = update && named(design.entities, update.statement.table);
  if (!operation || !entity) return [];
  const read = flow
    .stepsBefore(operation.steps, update)
    .filter((step) => flow.isSql(step, "select"))
    .findLast(({ statement }) => tableOf(statement) === entity.name && isLockable(statement));
  if (!read) return [];
  const items = [...read.statement.items, { kind: "value", expr: column(VERSION), alias: SEEN } as const];
  const checked = guarded(counting(update), [equals(column(VERSION), variable(SEEN))]);
  const reading = flow.replacing(operation.steps, read, { ...read, statement: { ...read.statement, items } });
  const steps = writingAtOnce(checkingWrite(design, operation, flow.replacing(reading, update, checked), checked));
  const others = writesTo(design, entity.name).filter(
    (use) => use.operation !== operation && statementOf(use.step)?.kind === "update",
  );
  return [
    {
      title: `Give ${entity.name} a version, and write only over the one that was read`,
      tradeOff: `Every writer must raise it. ${flow.TURNED_AWAY} The caller may then try again.`,
      edit: {
        entities: [withColumn(entity, counterColumn(VERSION, entity.span))],
        operations: [
          { ...operation, steps },
          ...editSteps(others, (step) => [flow.isSql(step, "update") ? counting(step) : step]),
        ],
      },
    },
  ];
};
