/** No run can show whether one subscriber's work is meant to depend on another's. Where nothing of value hangs on it, that is asked. */
import { columnSlot, resourceSlot } from "../../analysis/dataflow/slots.js";
import type { AnomalyOf } from "../../explore/observed/anomaly.js";
import type { Difference } from "../../explore/observed/differences.js";
import type { Inquiry } from "../../fixes/flaw.js";
import { named } from "../../model/design.js";
import { isPrecious } from "./harm.js";
import { faultIn } from "./interruptions.js";

export function askWhetherApart({ trial, trail, apart, leftBehind }: AnomalyOf<"unfinished">): Inquiry | undefined {
  if (!apart) return undefined;
  const { design, usage } = trial.lab;
  const { subscriber, operations } = apart;
  const isGivenUp = operations.some((operation) => operation === faultIn({ trail })?.by?.program.operation);
  // Where it gave up, a price may have been paid for its work. Where the rest did, it may have handed something out.
  const isOfValue = (difference: Difference): boolean => {
    const { kind, subject } = difference.fact;
    if (kind === "effect") return !isGivenUp || named(design.externals, subject)?.effect === "payment";
    if (difference.kind !== "changed") return kind === "message" || isPrecious(design, { kind, subject });
    return usage.isQuantity(kind === "row" ? columnSlot(subject, difference.column) : resourceSlot(subject));
  };
  if (!apart.watchesLevel && leftBehind.some(isOfValue)) return undefined;
  return {
    key: ["apart", subscriber.name],
    text: `May the work of ${subscriber.name} succeed or fail apart from the rest of the request's?`,
    why: "It shares no data with the other subscribers of its message.",
    span: subscriber.span,
    options: [
      { key: "A", label: "Yes: neither needs the other", dismisses: true },
      { key: "B", label: "No: both must happen, or neither" },
    ],
    recommended: "A",
  };
}
