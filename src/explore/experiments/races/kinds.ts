import { footprintOf } from "../../../analysis/access/footprint.js";
import { flowOf } from "../../../analysis/dataflow/flow.js";
import { claimsOf, hasTtl } from "../../../simulate/outside-events.js";
import type { Trial } from "../trial.js";
import { worksUnderLease } from "./lease-trials.js";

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
