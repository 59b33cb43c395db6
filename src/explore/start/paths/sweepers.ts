import type { Written } from "../../../analysis/dataflow/domains.js";
import { flowOf } from "../../../analysis/dataflow/flow.js";
import type { Slot } from "../../../analysis/dataflow/slots.js";
import { valuesOf } from "../../../analysis/dataflow/terms.js";
import { positionOf } from "../../../analysis/steps.js";
import type { Operation } from "../../../model/design.js";
import type { Value } from "../../../model/sql.js";
import type { Lab } from "../../prepared-design.js";

/** A poll that asks for a value which each of its writers goes on to replace, such as 'running'. It likely needs a crash. */
export function awaitsHalfDoneWork({ design, usage }: Lab, operation: Operation): boolean {
  const isReplaced = (slot: Slot, { operation: writer, step }: Written): boolean =>
    usage.writesTo(slot).some((later) => positionOf(writer, later.step) > positionOf(writer, step));
  const isPassing = (slot: Slot, value: Value): boolean => {
    const writes = usage.writesTo(slot).filter(({ term }) => valuesOf(term).includes(value));
    return writes.length > 0 && writes.every((write) => isReplaced(slot, write));
  };
  const tests = operation.trigger.kind === "poll" ? flowOf(operation, design).tests : [];
  return tests.some(
    ({ left, op, right }) =>
      op === "=" && left.slots.some((slot) => valuesOf(right).some((value) => isPassing(slot, value))),
  );
}
