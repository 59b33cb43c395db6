import { isMap } from "../../analysis/resources.js";
import type { Design, Resource } from "../../model/design.js";
import { type Entity, primaryKeyOf } from "../../model/entity.js";
import type { Expr } from "../../model/sql.js";
import type { Step, StepOf } from "../../model/steps.js";
import { column, variable } from "../../sql/build.js";
import { equals, updateOf } from "../../sql/compose.js";
import { mapStatement } from "../../sql/walk.js";
import { newOperation } from "../editing/declarations.js";
import { sqlStep } from "../editing/steps.js";
import type { Technique } from "../technique.js";

/** The field of the message that names the changed row. */
function keyField({ fields }: StepOf<"publish">, wanted?: string): Expr | undefined {
  const ids = fields.filter(({ name }) => /(^|_)(id|key)$/i.test(name));
  const field = fields.find(({ name }) => name === wanted) ?? (ids.length === 1 ? ids[0] : undefined);
  return field && variable(field.name);
}

function invalidation(design: Design, resource: Resource, publish: StepOf<"publish">): Step {
  const key = isMap(design, resource) ? keyField(publish) : undefined;
  const { span } = publish;
  return key
    ? { kind: "remove", place: { resource: resource.name, key: [key] }, span }
    : { kind: "clear", resource: resource.name, span };
}

/** Reads the source again, so that neither the order of messages nor a repeat matters. */
function recomputation(entity: Entity, name: string | undefined, publish: StepOf<"publish">): Step[] {
  const mirror = entity.mirrors.find((each) => each.column === name);
  if (!mirror) return [];
  const query = mapStatement(mirror.query, (expr) =>
    expr.kind === "variable" ? column(expr.name, entity.name) : expr,
  );
  const [key, ...rest] = primaryKeyOf(entity);
  const value = key !== undefined && rest.length === 0 ? keyField(publish, key) : undefined;
  const where = value && equals(column(key ?? ""), value);
  return [
    sqlStep(
      updateOf(entity.name, [{ column: mirror.column, value: { kind: "subquery", query } }], where),
      publish.span,
    ),
  ];
}

export const mirrorConsumer: Technique = ({ subject, site: { entity, column: name, resource, step } }, design) => {
  if (step?.kind !== "publish") return [];
  const steps = [
    ...(resource ? [invalidation(design, resource, step)] : []),
    ...(entity ? recomputation(entity, name, step) : []),
  ];
  const beside = { span: step.span, service: entity?.owner ?? resource?.owner };
  const consumer = newOperation(
    design,
    `refresh ${subject} on ${step.queue}`,
    { kind: "queue", queue: step.queue },
    steps,
    beside,
  );
  return [
    {
      title: `Consume ${step.queue}, and refresh ${subject}`,
      tradeOff: "The copy lags until the message is handled.",
      edit: { operations: [consumer] },
    },
  ];
};
