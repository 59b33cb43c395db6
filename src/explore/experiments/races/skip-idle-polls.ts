import type { Operation } from "../../../model/design.js";
import { ENGINES, enginesOf } from "../../../model/engines/index.js";
import { featuresOf } from "../../../simulate/database/features.js";
import { isIdleIn } from "../../idle-polls.js";
import type { Trail } from "../../observed/trail.js";
import { traitsOf } from "../../search/program-traits.js";
import { lagsIn } from "../ordering/lag.js";
import type { Trial } from "../trial.js";
import { canExpire } from "./kinds.js";

/** A look ahead that takes more than this part of a budget saves too little. */
const SHARE_TO_LOOK_AHEAD = 0.02;

/** Whether a statement that finds no row leaves no mark either: InnoDB locks the gap, and SSI notes the read. */
function missesLeaveNoMark({ lab: { design, machine }, scope }: Trial): boolean {
  return (
    enginesOf(design).every((engine) => !ENGINES[engine].locksGaps && !ENGINES[engine].hasOneWriter) &&
    featuresOf(design.operations).lockedTables.size === 0 &&
    !scope.operations.some(lagsIn(design)) &&
    !traitsOf(machine, scope.operations.map(machine.programOf)).isolations.has("serializable")
  );
}

/**
 * Each of `accompanied` is the `bare` trial with one poll in a last seat. A poll that finds nothing at any moment of
 * the bare race adds nothing to it, so its trial is left out where another remains.
 */
export function withoutIdleCompany(bare: Trial, accompanied: readonly Trial[]): readonly Trial[] {
  if (accompanied.length < 2 || !missesLeaveNoMark(bare)) return accompanied;
  const pollOf = ({ operations }: Trial): Operation => operations.at(-1) as Operation;
  const idle = new Set(accompanied);
  const expiry = accompanied.some(canExpire);
  const onWorld = ({ world }: Trail): void => {
    for (const trial of idle) if (!isIdleIn(bare.lab.machine, pollOf(trial), world)) idle.delete(trial);
  };
  bare.share = SHARE_TO_LOOK_AHEAD;
  // A reduced search skips states on the way, in which a poll could find work.
  bare.explore({ overlap: Math.max(2, bare.calls.length), retries: true, expiry, unreduced: true }, { onWorld });
  if (!bare.isComplete) return accompanied;
  const busy = accompanied.filter((trial) => !idle.has(trial));
  // Whether anything can run out depends on the poll, and one race with that and one without stand for the rest.
  const standIns = [true, false].flatMap((expires) =>
    busy.some((trial) => canExpire(trial) === expires)
      ? []
      : (accompanied.find((trial) => canExpire(trial) === expires) ?? []),
  );
  return accompanied.filter((trial) => busy.includes(trial) || standIns.includes(trial));
}
