import { memoised } from "../../../model/collections.js";
import type { Trail } from "../../observed/trail.js";
import { runOperation } from "../../run.js";
import type { Trial } from "../trial.js";

const nextRunsIn = memoised((trial: Trial) =>
  memoised((settled: Trail): Trail => {
    const [[operation], [call]] = [trial.operations, trial.calls];
    if (operation?.trigger.kind !== "cron" || !call) return settled;
    return trial.settled(runOperation(trial.lab.machine, settled, operation, call.params));
  }),
);

/** Settling runs the polls and no cron. This adds the next period of a trial that is a cron's. */
export function afterNextRun(trial: Trial, settled: Trail): Trail {
  return nextRunsIn(trial)(settled);
}
