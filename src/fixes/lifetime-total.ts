import { stepsOn } from "../checks/resources.js";
import { assignedTo, stepsOf, writesTo } from "../checks/statements.js";
import { editSteps } from "../checks/step-edits.js";
import type { Design, Operation, Resource } from "../model/design.js";
import type { Edit } from "../model/edit.js";
import type { Entity } from "../model/entity.js";
import type { SelectItem } from "../model/sql.js";
import type { Step, Steps } from "../model/steps.js";
import { binary, column } from "../sql/build.js";
import { mapExpr, outputName } from "../sql/walk.js";
import { deltaOf, guarded } from "./editing/conditions.js";
import { counterColumn, freshName, storedResource, withColumn } from "./editing/declarations.js";
import { isSql } from "./editing/flow.js";
import type { Technique } from "./types.js";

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

export const lifetimeTotal: Technique = {
  rules: ["wrong-source"],
  propose({ site: { operation, resource, entity, column: name } }, design) {
    if (!operation) return [];
    const edit = resource
      ? forResource(design, operation, resource)
      : entity && name !== undefined && forColumn(design, operation, entity, name);
    const tradeOff = "It has to be filled once with what was counted before.";
    return edit ? [{ title: "Show a total of its own, which nothing resets", tradeOff, edit }] : [];
  },
};
