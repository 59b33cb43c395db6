/** A worker that notes a refused job where nothing else writes has made its own dead-letter queue, and a person may go on from there. */
import { columnSlot, resourceSlot, type Slot } from "../../analysis/dataflow/slots.js";
import { isOnFailurePath } from "../../analysis/roles/failure-steps.js";
import type { AnomalyOf } from "../../explore/observed/anomaly.js";
import type { Difference, Home } from "../../explore/observed/differences.js";
import { columnsChanged, historyOf, type Write } from "../../explore/observed/writes.js";
import type { Inquiry } from "../../fixes/flaw.js";
import type { Interruption } from "../runs/interruptions.js";

function slotIn({ kind, subject }: Home, column: string): Slot {
  return kind === "row" ? columnSlot(subject, column) : resourceSlot(subject);
}

/** Undefined where an amount, a status or an effect is left wrong, since others act on those meanwhile. */
export function askWhetherSetAside(
  { trial, trail, leftBehind }: AnomalyOf<"unfinished">,
  { fault, attempt, operation }: Interruption,
): Inquiry | undefined {
  const { usage, roles } = trial.lab;
  if (fault?.fault !== "refusal" || operation.trigger.kind === "request" || leftBehind.length === 0) return undefined;
  const misleads = (difference: Difference): boolean => {
    if (difference.kind !== "changed") return difference.fact.kind === "effect";
    const slot = slotIn(difference.fact, difference.column);
    return usage.isQuantity(slot) || roles.has(slot, "status");
  };
  const isNote = (write: Write): boolean =>
    write.by === attempt &&
    !write.before &&
    isOnFailurePath(operation, write.step) &&
    columnsChanged(write)
      .flatMap((column) => usage.writesTo(slotIn(write, column)))
      .every(({ operation, step }) => step !== undefined && isOnFailurePath(operation, step));
  const note = leftBehind.some(misleads) ? undefined : historyOf(trail).writes.find(isNote);
  return (
    note && {
      key: ["set-aside", note.subject],
      text: `Does somebody finish the refused work that is noted in ${note.subject}?`,
      why: "No step of the design does.",
      span: note.step.span,
      options: [
        { key: "A", label: "Yes: a person or another system goes through it", dismisses: true },
        { key: "B", label: "No: it is only a record" },
      ],
      recommended: "A",
    }
  );
}
