import { isEffect } from "../analysis/steps.js";
import type { Design, Operation } from "../model/design.js";
import type { Lifecycle } from "../model/entity.js";
import type { Summary } from "../model/report.js";
import { allSteps } from "../model/steps.js";

function machineOf(entity: string, { field, states, transitions }: Lifecycle): Summary["machines"][number] {
  const pairs = new Map(transitions.map(({ from, to }) => [JSON.stringify([from, to]), { from, to }]));
  return { entity, field, states: states.map((state) => state.name), transitions: [...pairs.values()] };
}

function stepCounts({ name, steps }: Operation): Summary["operations"][number] {
  const all = allSteps(steps);
  const unreadSteps = all.filter((step) => step.kind === "unread").length;
  return { name, steps: all.length - unreadSteps, unreadSteps };
}

function sideEffectsOf(operation: Operation, design: Design): Summary["sideEffects"] {
  const effects = allSteps(operation.steps).flatMap((step) => {
    if (step.kind === "publish") return [`publishes ${step.queue}`];
    return step.kind === "call" && isEffect(design, step) ? [`calls ${step.external}`] : [];
  });
  return [...new Set(effects)].map((effect) => ({ operation: operation.name, effect }));
}

/** What was understood. */
export function summarise(design: Design): Summary {
  const { entities, operations } = design;
  return {
    entities: entities.map(({ name, inferred }) => ({ name, inferred })),
    machines: entities.flatMap((entity) => entity.lifecycles.map((lifecycle) => machineOf(entity.name, lifecycle))),
    relations: entities.flatMap((entity) =>
      entity.references.map(({ parent, inferred = false, onDelete }) => ({
        child: entity.name,
        parent,
        inferred,
        onDelete,
      })),
    ),
    operations: operations.map(stepCounts),
    resources: design.resources.map((resource) => ({ name: resource.name, in: resource.in })),
    queues: design.queues.map(({ name, delivery }) => ({ name, delivery })),
    externals: design.externals.map(({ name, effect }) => ({ name, effect })),
    sideEffects: operations.flatMap((operation) => sideEffectsOf(operation, design)),
  };
}
