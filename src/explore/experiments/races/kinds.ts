import { footprintOf, resourcesTouched } from "../../../analysis/access/footprint.js";
import { flowOf } from "../../../analysis/dataflow/flow.js";
import { named } from "../../../model/design.js";
import { claimsOf, hasTtl } from "../../../simulate/outside-events.js";
import type { Trial } from "../trial.js";
import { worksUnderLease } from "./lease-trials.js";

/** One run of a cron on two instances, or one message delivered twice: the work is due once. */
export function isEcho({ operations: [first, second], calls: [a, b], lab }: Trial): boolean {
  if (!first || first !== second) return false;
  if (first.trigger.kind === "queue")
    return a?.params.message_id !== undefined && a.params.message_id === b?.params.message_id;
  const usesOwnMemory = resourcesTouched(footprintOf(first, lab.design)).some(
    (name) => named(lab.design.resources, name)?.in === "memory" && !named(lab.design.resources, name)?.ephemeral,
  );
  return first.trigger.kind === "cron" && !usesOwnMemory;
}

/** Whether a lock, claim or deadline could run out while a request relies on it. */
export function canExpire({ operations, lab, polls }: Trial): boolean {
  return operations.some((operation) => {
    const { mutexes, removes, gets } = footprintOf(operation, lab.design);
    const relied = operations.length > 2 ? claimsOf(lab.machine, lab.machine.programOf(operation)) : [];
    const held = [...mutexes, ...relied, ...[...removes].filter((name) => gets.has(name))];
    const setsDeadline = flowOf(operation, lab.design).assignments.some(
      ({ term }) => term.traits.includes("now") && term.traits.includes("interval"),
    );
    return (
      worksUnderLease(operation) ||
      held.some((name) => hasTtl(lab.machine, name)) ||
      (setsDeadline && (polls.length > 0 || operations.length > 1))
    );
  });
}
