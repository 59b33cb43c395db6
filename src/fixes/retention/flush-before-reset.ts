import { type Design, named, type Operation, type Resource } from "../../model/design.js";
import type { Entity } from "../../model/entity.js";
import { resourceOf, type Step, type Steps } from "../../model/steps.js";
import { column, variable } from "../../sql/build.js";
import { guarded, increment } from "../editing/conditions.js";
import { counterColumn, freshName, storedResource, withColumn } from "../editing/declarations.js";
import * as flow from "../editing/flow.js";
import { type Site, suspectsOf } from "../flaw.js";
import type { Proposal, Technique } from "../technique.js";

const TOTAL = "Only the total is kept. For a history, insert a row for each period instead.";

/** The reset moved behind a later read of what it clears. */
function afterRead(steps: Steps, reset: Step): Steps {
  return flow.inBlockOf(steps, reset, (block, at) => {
    const read = block.findIndex(
      (step, index) => index > at && step.kind === "get" && step.place.resource === resourceOf(reset),
    );
    return read < 0 ? block : block.toSpliced(read + 1, 0, reset).toSpliced(at, 1);
  });
}

function forResource(design: Design, operation: Operation, resource: Resource, site: Site): Proposal[] {
  const reset = suspectsOf(site).find(
    (step) => resourceOf(step) === resource.name && ["set", "clear", "remove"].includes(step.kind),
  );
  if (!reset) return [];
  const moved = afterRead(operation.steps, reset);
  if (moved !== operation.steps) {
    return [
      {
        title: `Read ${resource.name} before it is reset`,
        tradeOff: "The read and the reset must stay one atomic step.",
        edit: { operations: [{ ...operation, steps: moved }] },
      },
    ];
  }
  const { span } = reset;
  const name = freshName(`${resource.name}_total`, design.resources);
  const total = storedResource(name, 0, span);
  const key = "place" in reset ? reset.place.key : [];
  const body: Steps = [
    { kind: "get", name: "closed", place: { resource: resource.name, key }, span },
    reset,
    { kind: "add", place: { resource: name, key }, value: variable("closed"), span },
  ];
  const steps = flow.replacing(operation.steps, reset, { kind: "atomic", body, span });
  return [
    {
      title: `Carry ${resource.name} into ${name} as it is reset`,
      tradeOff: TOTAL,
      edit: { resources: [total], operations: [{ ...operation, steps }] },
    },
  ];
}

function forColumn(operation: Operation, entity: Entity, name: string, site: Site): Proposal[] {
  const reset = suspectsOf(site)
    .filter((step) => flow.isSql(step, "update"))
    .find(({ statement }) => statement.set.some((each) => each.column === name));
  const kind = named(entity.columns, name)?.kind;
  if (!reset || kind === "time" || kind === "text" || kind === "boolean") return [];
  const total = freshName(`${name}_total`, entity.columns);
  // MySQL assigns from left to right, so the total comes first.
  const carrying = guarded(reset, [], { set: [increment(total, column(name)), ...reset.statement.set] });
  const edit = {
    entities: [withColumn(entity, counterColumn(total, entity.span, kind))],
    operations: [{ ...operation, steps: flow.replacing(operation.steps, reset, carrying) }],
  };
  return [{ title: `Carry ${name} into ${total} as it is reset`, tradeOff: TOTAL, edit }];
}

export const flushBeforeReset: Technique = ({ site }, design) => {
  const { operation, resource, entity, column: name } = site;
  if (operation && resource) return forResource(design, operation, resource, site);
  return operation && entity && name !== undefined ? forColumn(operation, entity, name, site) : [];
};
