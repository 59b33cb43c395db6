import { publishesTo } from "../../analysis/access/of-resources.js";
import { type StepUse, writesTo } from "../../analysis/access/of-tables.js";
import { boundColumns, entityOf } from "../../analysis/statements.js";
import type { Design } from "../../model/design.js";
import { primaryKeyOf } from "../../model/entity.js";
import type { Expr } from "../../model/sql.js";
import { mapBlocks, type Steps, statementOf } from "../../model/steps.js";
import { variable } from "../../sql/build.js";
import { mapExpr, mapStatement } from "../../sql/walk.js";
import { stepsBefore, usesVariable } from "../editing/flow.js";
import type { Proposal, Technique } from "../technique.js";
import { attemptKey, naturalKey } from "./idempotency-key.js";
import { inbox } from "./inbox.js";

/** The field of a message that holds the key of the row which it was sent for. */
function rowField(design: Design, { operation, step }: StepUse): string | undefined {
  const keys = stepsBefore(operation.steps, step).flatMap((read) => {
    const statement = statementOf(read);
    const entity = statement && entityOf(design, statement);
    // A row that others change is sent again for each change, and so is not one event.
    const isOneEvent =
      entity &&
      writesTo(design, entity.name).every(
        (write) => write.operation === operation || write.statement.kind === "insert",
      );
    const key = isOneEvent ? primaryKeyOf(entity).join() : undefined;
    return [...boundColumns(read)].filter(([, { name }]) => name === key).map(([name]) => name);
  });
  const fields = step.kind === "publish" ? step.fields : [];
  return fields.find(({ value }) => value.kind === "variable" && keys.includes(value.name))?.name;
}

function keyedBy(field: string, steps: Steps): Steps {
  const swap = (expr: Expr): Expr => (expr.kind === "variable" && expr.name === "message_id" ? variable(field) : expr);
  return steps.map((step) => {
    if (!usesVariable([step], "message_id")) return step;
    if (step.kind === "sql") return { ...step, statement: mapStatement(step.statement, swap) };
    if (step.kind === "call" && step.key) return { ...step, key: mapExpr(step.key, swap) };
    if ("place" in step)
      return { ...step, place: { ...step.place, key: step.place.key.map((each) => mapExpr(each, swap)) } };
    return mapBlocks(step, (block) => keyedBy(field, block));
  });
}

/** A publisher that sends again makes a new message with a new id, so only a field can show the repeat. */
export const eventKey: Technique = (flaw, design) => {
  const { operation } = flaw.site;
  if (operation?.trigger.kind !== "queue") return [];
  const [field, ...others] = publishesTo(design, operation.trigger.queue).map((use) => rowField(design, use));
  if (field === undefined || others.some((other) => other !== field)) return [];
  const edits = usesVariable(operation.steps, "message_id")
    ? [{ operations: [operation] }]
    : [naturalKey, attemptKey, inbox]
        .flatMap((technique) => technique(flaw, design))
        .flatMap((each) => ("edit" in each ? [each.edit] : []));
  return edits
    .filter(({ operations = [] }) => operations.some(({ steps }) => usesVariable(steps, "message_id")))
    .map(
      (edit): Proposal => ({
        title: `Know a repeat by :${field}, which stays the same when the message is sent again`,
        tradeOff: `Every publisher must send ${field}, and never use one value for two events.`,
        edit: {
          ...edit,
          operations: edit.operations?.map((each) => ({ ...each, steps: keyedBy(field, each.steps) })),
        },
      }),
    );
};
