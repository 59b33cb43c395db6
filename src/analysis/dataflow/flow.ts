import { memoised } from "../../model/collections.js";
import type { Design, Operation } from "../../model/design.js";
import type { Entity } from "../../model/entity.js";
import type { Step } from "../../model/steps.js";
import { inputsOf } from "../../simulate/program/inputs.js";
import type { Comparison } from "./comparisons.js";
import { fieldSlot, keySlot, parameterSlot, type Slot } from "./slots.js";
import type { Term } from "./terms.js";
import { Tracer } from "./tracer.js";

/** A comparison, with the step that makes it. Those in declarations have none. */
export interface Test extends Comparison {
  readonly step?: Step;
}

export interface SlotAssignment {
  readonly slot: Slot;
  readonly term: Term;
  readonly step?: Step;
  readonly how: "insert" | "update" | "add" | "key" | "publish";
}

/** How values move through an operation, whatever path it takes. */
export interface ValueFlow {
  readonly tests: readonly Test[];
  readonly assignments: readonly SlotAssignment[];
  /** What `show` and the arguments of `call` are made of. */
  readonly outputs: readonly { readonly step: Step; readonly term: Term }[];
  /** What the variables in the key of each `call` are made of. */
  readonly callKeys: ReadonlyMap<Step, Term>;
  readonly parameters: ReadonlyMap<string, Slot>;
}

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
