import { flowOf } from "../../../analysis/dataflow/flow.js";
import { partsOf, type Slot } from "../../../analysis/dataflow/slots.js";
import { memoised } from "../../../model/collections.js";
import { named, type Operation } from "../../../model/design.js";
import type { Row } from "../../../model/sql.js";
import type { Lab } from "../../prepared-design.js";

/** A token that a caller or a row brings along is taken to be new each time. A reference or a number is shared. */
export function canBeShared({ usage, design }: Lab, slot: Slot): boolean {
  const { slots, kind } = usage.domainOf(slot);
  const columns = slots.filter((other) => partsOf(other).kind === "column");
  const refers = (column: Slot): boolean =>
    named(design.entities, partsOf(column).owner)?.references.some((each) =>
      each.columns.includes(partsOf(column).name),
    ) === true;
  const isMadeUp = columns.some((column) => usage.writesTo(column).some(({ term }) => term.traits.includes("opaque")));
  return columns.some(refers) || (columns.length > 0 && kind === "integer" && !isMadeUp);
}

/** The parameters of each idempotency key in which a retrying client sends a token that names nothing but its request. */
const clientKeysIn = memoised((lab: Lab) =>
  memoised((operation: Operation): string[][] => {
    const { usage, design } = lab;
    const { callKeys, parameters } = flowOf(operation, design);
    const isOwn = (slot: Slot): boolean =>
      partsOf(slot).kind !== "column" ||
      usage.writesTo(slot).some((write) => write.operation === operation && write.how === "insert");
    const isToken = (slot: Slot): boolean => !canBeShared(lab, slot) && usage.domainOf(slot).slots.every(isOwn);
    return [...(operation.clientRetries ? callKeys.values() : [])].flatMap(({ slots }) => {
      const sent = [...parameters].filter(([, slot]) => slots.includes(slot));
      return sent.length === slots.length && slots.some(isToken) ? [sent.map(([name]) => name)] : [];
    });
  }),
);

/** Whether two requests bear one idempotency key of their client's, and so are one request sent twice. */
export function shareClientKey(lab: Lab, operation: Operation, a: Row, b: Row): boolean {
  return clientKeysIn(lab)(operation).some((names) => names.every((name) => a[name] === b[name]));
}
