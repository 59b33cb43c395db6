/** A job that sends a notification and then notes that down sends it again after a fault in between. */
import { isPeriodic } from "../../../analysis/resources.js";
import { named } from "../../../model/design.js";
import type { AnomalyDetail } from "../../observed/anomaly.js";
import { isUnsaidRepeat } from "../../observed/differences.js";
import type { Trail } from "../../observed/trail.js";
import { historyOf } from "../../observed/writes.js";
import { workViewer } from "../../outcome/compared-state.js";
import { differencesOf } from "../../outcome/difference.js";
import type { Trial } from "../trial.js";
import { afterNextRun } from "./next-run.js";

/** Only where nobody has said that a repeat is harmless. Its trail goes on to the run that sends again. */
export function repeatedNotice(
  trial: Trial,
  settled: Trail,
  whole: Trail,
): (AnomalyDetail & { readonly trail: Trail }) | undefined {
  const { lab } = trial;
  const { events } = historyOf(settled);
  const job = events.find(({ kind }) => kind === "fault")?.by;
  const hasSent = events.some(
    (event) =>
      event.by === job && event.kind === "call" && named(lab.design.externals, event.effect.external)?.isRepeatUnsaid,
  );
  if (!job || !isPeriodic(job.program.operation) || !hasSent) return undefined;
  const [trail, expected] = [afterNextRun(trial, settled), afterNextRun(trial, whole)];
  const viewOf = workViewer(lab);
  const all = differencesOf(lab.design, viewOf(trail.world), viewOf(expected.world));
  const differences = all.filter((each) => isUnsaidRepeat(lab.design, each));
  return differences.length > 0 ? { kind: "unfinished", differences, leftBehind: [], expected, trail } : undefined;
}
