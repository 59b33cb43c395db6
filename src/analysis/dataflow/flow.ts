import { memoised } from "../../model/collections.js";
import type { Design, Operation } from "../../model/design.js";
import type { Entity } from "../../model/entity.js";
import { inputsOf } from "../../simulate/program/inputs.js";
import { fieldSlot, keySlot, parameterSlot, type Slot } from "./slots.js";
import { type Test, Tracer, type ValueFlow } from "./tracer.js";

function slotOfInput({ name: operation, trigger }: Operation, name: string): Slot {
  if (trigger.kind === "queue") return fieldSlot(trigger.queue, name);
  return trigger.kind === "evict" && name === "key" ? keySlot(trigger.resource, 0) : parameterSlot(operation, name);
}

const flows = memoised((entities: readonly Entity[]) =>
  memoised((operation: Operation): ValueFlow => {
    const tracer = new Tracer(entities);
    for (const name of inputsOf(operation, { entities })) tracer.parameters.set(name, slotOfInput(operation, name));
    tracer.steps(operation.steps);
    return tracer;
  }),
);

export function flowOf(operation: Operation, { entities }: Pick<Design, "entities">): ValueFlow {
  return flows(entities)(operation);
}

/** The tests in the design's own declarations: constraints, invariants and mirrors. */
export function declaredTests({ entities, invariants, resources }: Design): readonly Test[] {
  const tracer = new Tracer(entities);
  for (const { name, checks, keys, mirrors } of entities) {
    for (const condition of [...checks.map((check) => check.condition), ...keys.flatMap(({ where }) => where ?? [])])
      tracer.constraint(name, condition);
    for (const { query } of mirrors) tracer.statement(query);
  }
  for (const query of [
    ...invariants.map(({ never }) => never),
    ...resources.flatMap(({ mirrors }) => mirrors?.query ?? []),
  ])
    tracer.statement(query);
  return tracer.tests;
}
