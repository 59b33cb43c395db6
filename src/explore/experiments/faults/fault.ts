import { positionOf } from "../../../analysis/steps.js";
import { unique } from "../../../model/collections.js";
import type { Event } from "../../../simulate/events.js";
import type { Trail } from "../../observed/trail.js";
import { historyOf } from "../../observed/writes.js";
import type { HappyPath } from "../../outcome/failure-path.js";
import { happyPathOf } from "../../outcome/failure-path.js";
import { runOperation } from "../../run.js";
import type { Trial } from "../trial.js";
import type { Watch } from "../watch-declared-rules.js";
import { redeliveriesAfterFault, strikes } from "./fault-points.js";
import { outages } from "./outage.js";
import { repeatedNotice } from "./repeated-notice.js";
import { WorkJudge } from "./work-judge.js";

function sortOf(fault: Event | undefined): string {
  const operation = fault?.by?.program.operation;
  return `${fault?.kind === "fault" && fault.fault} ${operation?.name} ${operation && positionOf(operation, fault?.step)}`;
}

/** Settles and judges each run that a fault has struck, and gives the settled runs. */
export function judgeEach(
  trial: Trial,
  watch: Watch,
  judge: Pick<WorkJudge, "judge">,
  runs: readonly Trail[],
): Trail[] {
  const { budget } = trial.lab;
  return runs.flatMap((struck) => {
    if (trial.isComplete && (!budget.spend() || budget.isLate)) trial.isComplete = false;
    if (!trial.isComplete) return [];
    watch.moves(struck, "fault");
    const settled = watch.finish(struck, "fault");
    const sort = sortOf(historyOf(settled).events.findLast(({ kind }) => kind === "fault"));
    const [held] = settled.world.abandonedLocks;
    watch.report(`fault ${sort}`, settled, "fault", () =>
      held ? { kind: "held lock", resource: held.resource } : judge.judge(settled),
    );
    return [settled];
  });
}

/** Runs a request with each single fault, in itself or in the work that it sets off. `answered` are its fault-free runs. */
export function injectFaults(trial: Trial, watch: Watch, answered: readonly Trail[]): void {
  const { lab } = trial;
  trial.settlesGradually = true;
  const [[operation], [call]] = [trial.operations, trial.calls];
  const wholes = answered.map((trail) => trial.settled(trail));
  // A retry may come after the background work has had its turn.
  const late =
    operation?.clientRetries && call && trial.idle.previous
      ? [trial.settled(runOperation(lab.machine, trial.idle, operation, call.params))]
      : [];
  let happy: HappyPath | undefined;
  for (const [index, whole] of wholes.entries()) {
    const struck = [...strikes(trial, answered[index] as Trail, whole), ...outages(trial, whole)];
    // No fault can strike half-way through one transaction.
    if (struck.length === 0) continue;
    happy ??= happyPathOf(lab, wholes);
    // Of runs that end alike, the one that is struck tells what was cut off.
    const judge = new WorkJudge(trial, unique([whole, ...wholes, ...late]), happy);
    for (const settled of judgeEach(trial, watch, judge, struck)) {
      watch.report("repeated notice", settled, "fault", () => repeatedNotice(trial, settled, whole));
      // A decline is an answer like any other, and the message that met with it can come again too.
      const repeats = settled.world.fault === "refusal" ? redeliveriesAfterFault(trial, settled) : [];
      const goals = [settled, ...wholes];
      if (repeats.length > 0) judgeEach(trial, watch, new WorkJudge(trial, goals, happyPathOf(lab, goals)), repeats);
    }
  }
}
