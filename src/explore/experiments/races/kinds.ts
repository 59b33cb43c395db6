import { footprintOf } from "../../../analysis/access/footprint.js";
import { claimsOf, hasTtl } from "../../../simulate/outside-events.js";
import type { Trial } from "../trial.js";
import { deadlinesSetBy, worksUnderLease } from "./lease-trials.js";

/** Whether a lock, claim or deadline could run out while a request relies on it. */
export function canExpire({ operations, lab, polls }: Trial): boolean {
  return operations.some((operation) => {
    const { mutexes, removes, gets } = footprintOf(operation, lab.design);
    const relied = operations.length > 2 ? claimsOf(lab.machine, lab.machine.programOf(operation)) : [];
    const held = [...mutexes, ...relied, ...[...removes].filter((name) => gets.has(name))];
    const setsDeadline = deadlinesSetBy(lab, operation).length > 0;
    return (
      worksUnderLease(operation) ||
      held.some((name) => hasTtl(lab.machine, name)) ||
      (setsDeadline && (polls.length > 0 || operations.length > 1))
    );
  });
}
