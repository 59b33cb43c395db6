import { flowOf } from "../../../analysis/dataflow/flow.js";
import type { SlotAssignment } from "../../../analysis/dataflow/tracer.js";
import { isOnFailurePath } from "../../../analysis/roles/failure-steps.js";
import type { Actor, World } from "../../../simulate/world.js";
import type { Trail } from "../../observed/trail.js";
import { historyOf } from "../../observed/writes.js";
import type { View } from "../../outcome/view.js";
import type { Lab } from "../../prepared-design.js";

/** The one-at-a-time orders that a race is held against, and which requests each must include. */

/** Some of the requests, run one at a time, and settled. */
export interface SerialOrder {
  readonly trail: Trail;
  readonly view: View;
  readonly omitted: readonly number[];
  readonly succeeded: readonly number[];
}

export function seatsWhere(world: World, test: (phase: Actor["phase"]) => boolean): number[] {
  return world.actors.flatMap(({ phase, attempt: { seat, program } }) =>
    seat !== undefined && program.operation.trigger.kind !== "poll" && test(phase) ? seat : [],
  );
}

export function succeededIn(world: World): number[] {
  return seatsWhere(world, (phase) => phase.kind === "ended" && phase.ending === "ok");
}

/** The seats that were turned away and stored a count of that, which a guard reads. They did not come to nothing. */
export function countedIn({ design, usage }: Lab, trail: Trail): number[] {
  const { writes } = historyOf(trail);
  return writes.flatMap((write) => {
    const { by, step, id } = write;
    const { operation } = by.program;
    const counts = ({ step: at, slot, term }: SlotAssignment): boolean =>
      at === step &&
      term.reads.length > 0 &&
      term.slots.includes(slot) &&
      usage.isQuantity(slot) &&
      usage.testsOf(slot).length > 0;
    const isCount = flowOf(operation, design).assignments.some(counts) && isOnFailurePath(operation, step);
    return isCount && !writes.some((other) => other !== write && other.by === by && other.id === id)
      ? (by.seat ?? [])
      : [];
  });
}
