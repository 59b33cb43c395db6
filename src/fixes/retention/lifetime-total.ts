import { stepsOn } from "../../analysis/access/of-resources.js";
import { type StepUse, stepsOf, writesTo } from "../../analysis/access/of-tables.js";
import { assignedTo, tableOf } from "../../analysis/statements.js";
import { unique } from "../../model/collections.js";
import type { Design, Operation, Resource } from "../../model/design.js";
import type { Edit } from "../../model/edit.js";
import type { Entity } from "../../model/entity.js";
import type { SelectItem } from "../../model/sql.js";
import type { Step, Steps } from "../../model/steps.js";
import { binary, call, column, literal } from "../../sql/build.js";
import { insertInto, selectFrom } from "../../sql/compose.js";
import { outputName } from "../../sql/output-names.js";
import { mapExpr } from "../../sql/walk.js";
import { deltaOf, guarded, textOf } from "../editing/conditions.js";
import { counterColumn, freshName, newColumn, newTable, storedResource, withColumn } from "../editing/declarations.js";
import { changed, insertingAfter, isSql, replacing } from "../editing/flow.js";
import { editSteps, sqlStep } from "../editing/steps.js";
import { inOneTransaction } from "../editing/transactions.js";
import type { Technique } from "../technique.js";

function stepsIn(operation: Operation): { operation: Operation; step: Step }[] {
  return stepsOf(operation).map((step) => ({ operation, step }));
}

function forResource(design: Design, reader: Operation, resource: Resource): Edit {
  const name = freshName(`${resource.name}_lifetime`, design.resources);
  const total = storedResource(name, 0, resource.span);
  const uses = stepsOn(design, resource.name).filter(
    ({ operation, step }) => step.kind === "add" || (step.kind === "get" && operation === reader),
  );
  const operations = editSteps(uses, (step): Steps => {
    if (step.kind !== "add" && step.kind !== "get") return [step];
    const twin = { ...step, place: { ...step.place, resource: name } };
    return step.kind === "get" ? [twin] : [{ kind: "atomic", body: [step, twin], span: step.span }];
  });
  return { resources: [total], operations };
}

function forColumn(design: Design, reader: Operation, entity: Entity, name: string): Edit {
  const total = freshName(`${name}_lifetime`, entity.columns);
  const showing = (item: SelectItem): SelectItem => {
    if (item.kind === "all") return item;
    const expr = mapExpr(item.expr, (part) =>
      part.kind === "column" && part.name === name ? { ...part, name: total } : part,
    );
    return outputName(expr) === outputName(item.expr)
      ? { ...item, expr }
      : { ...item, expr, alias: item.alias ?? name };
  };
  const reads = stepsIn(reader).filter(({ step }) => isSql(step, "select"));
  const operations = editSteps([...writesTo(design, entity.name), ...reads], (step): Steps => {
    if (isSql(step, "select"))
      return [{ ...step, statement: { ...step.statement, items: step.statement.items.map(showing) } }];
    const value = isSql(step, "update") && assignedTo(step.statement, name);
    const delta = value && deltaOf(name, value);
    if (!delta) return [step];
    return [
      guarded(step, [], {
        set: [...step.statement.set, { column: total, value: binary(column(total), delta.op, delta.amount) }],
      }),
    ];
  });
  const kind = entity.columns.find((each) => each.name === name)?.kind;
  return { entities: [withColumn(entity, counterColumn(total, entity.span, kind))], operations };
}

/** A count of all of a table's rows, some of which are deleted later, becomes a number that each insert adds to. */
function forCount(design: Design, reader: Operation, entity: Entity): Edit | undefined {
  const read = stepsOf(reader)
    .filter((step) => isSql(step, "select"))
    .find(({ statement }) => tableOf(statement) === entity.name && !statement.where && statement.items.length === 1);
  const item = read?.statement.items[0];
  const inserts = writesTo(design, entity.name).filter(({ statement }) => statement.kind === "insert");
  const addsOne = ({ step }: StepUse): boolean =>
    isSql(step, "insert") && step.statement.values.length === 1 && !step.statement.onConflict;
  if (!read || item?.kind !== "value" || textOf(item.expr) !== "count(*)" || !inserts.every(addsOne)) return undefined;
  const { span } = entity;
  const name = freshName(`${entity.name}_lifetime`, design.entities);
  const key = { ...newColumn("id", "integer", span), notNull: true };
  const table = newTable(name, [key, counterColumn("total", span)], entity);
  const first = insertInto(
    name,
    ["id", "total"].map((each) => ({ column: each, value: literal(1) })),
  );
  const isMysql = design.database === "mysql";
  const set = [{ column: "total", value: binary(column("total", isMysql ? undefined : name), "+", literal(1)) }];
  const counting = { ...first, onConflict: { target: isMysql ? [] : ["id"], set } };
  const expr = call("coalesce", call("sum", column("total")), literal(0));
  const total = { ...selectFrom(name, []), items: [{ ...item, expr, alias: item.alias ?? outputName(item.expr) }] };
  const operations = changed(unique([...inserts.map(({ operation }) => operation), reader]), (operation) =>
    inserts
      .filter((insert) => insert.operation === operation)
      .reduce(
        (steps, { step }) => {
          const count = sqlStep(counting, step.span);
          return inOneTransaction(insertingAfter(steps, step, count), [step, count]);
        },
        replacing(operation.steps, read, sqlStep(total, read.span)),
      ),
  );
  return { entities: [table], operations };
}

export const lifetimeTotal: Technique = ({ site: { operation, resource, entity, column: name } }, design) => {
  if (!operation) return [];
  const edit = resource
    ? forResource(design, operation, resource)
    : entity && (name === undefined ? forCount(design, operation, entity) : forColumn(design, operation, entity, name));
  const tradeOff = "It has to be filled once with what was counted before.";
  return edit ? [{ title: "Show a total of its own, which nothing resets", tradeOff, edit }] : [];
};
