import { flowOf } from "../../../analysis/dataflow/flow.js";
import { takesAway } from "../../../analysis/dataflow/usage.js";
import { memoised, unique } from "../../../model/collections.js";
import type { Operation } from "../../../model/design.js";
import type { Lab } from "../../prepared-design.js";

/** Those who add to a number that an operation tests, the simplest first. */
export const suppliersIn = memoised((lab: Lab) =>
  memoised((operation: Operation): Operation[] => {
    const { usage, design, conflicts } = lab;
    const tests = conflicts.withConsumers(operation).flatMap((member) => flowOf(member, design).tests);
    const writes = unique(tests.flatMap(({ left, right }) => [...left.slots, ...right.slots]))
      .filter((slot) => usage.isQuantity(slot))
      .flatMap((slot) => usage.writesTo(slot))
      .filter(({ how, term }) => how !== "insert" && !takesAway(term));
    const sizeOf = (each: Operation): number => lab.scopeOf(each).tables.length;
    return unique(writes.map((write) => write.operation)).sort((a, b) => sizeOf(a) - sizeOf(b));
  }),
);
