/** Which steps of a run take part in its flaw, and where the flaw has its root. */

import { isDeepStrictEqual } from "node:util";
import type { Anomaly } from "../../explore/observed/anomaly.js";
import { historyOf } from "../../explore/observed/writes.js";
import type { Involved } from "../../fixes/flaw.js";
import type { Design } from "../../model/design.js";
import { isMereRepeat } from "../../model/faults.js";
import type { Step } from "../../model/steps.js";
import { printStepLine } from "../../write/steps.js";
import type { Diagnosis } from "./diagnosis.js";
import { isOutward } from "./events.js";
import { faultIn } from "./interruptions.js";
import { staleReadsIn } from "./stale-reads.js";

const playing = (role: string, step: Step | undefined): Involved | [] => (step ? { role, span: step.span } : []);

/** The last write, call or message of the attempt that the fault struck, before it did. */
function lastDeedIn(anomaly: Anomaly): Step | undefined {
  const fault = faultIn(anomaly);
  if (!fault) return undefined;
  const { events, writes } = historyOf(anomaly.trail);
  const before = events.slice(0, events.indexOf(fault)).filter(({ by }) => by === fault.by);
  return before.findLast((event) => isOutward(event) || writes.some((write) => write.event === event))?.step;
}

function ofRace(anomaly: Anomaly, { gap }: Diagnosis): Involved[] {
  if (!gap) return [];
  const isOutrun = ({ reader, spoiler }: ReturnType<typeof staleReadsIn>[number]): boolean =>
    reader === gap.check.by && spoiler.event === gap.stale;
  const checks = [gap.check, ...staleReadsIn(anomaly).flatMap((each) => (isOutrun(each) ? each.read : []))];
  return [
    ...checks.flatMap(({ step }) => playing("the check", step)),
    ...[playing("the write that outdates the check", gap.stale?.step), playing("the act", gap.use?.step)].flat(),
  ];
}

function ofFault(anomaly: Anomaly): Involved[] {
  const fault = faultIn(anomaly);
  if (!fault?.step || !["crash", "failure", "timeout"].includes(fault.fault)) return [];
  const done = lastDeedIn(anomaly);
  return [
    playing("what is done by then", done === fault.step ? undefined : done),
    playing("where it breaks off", fault.step),
  ].flat();
}

/** Of each request of a scenario, the last change that it made. */
function ofScenario({ kind, trail }: Anomaly): Involved[] {
  if (kind !== "unmet" && kind !== "unwanted end") return [];
  const lasts = new Map(historyOf(trail).writes.map(({ by, step }) => [by, step]));
  return [...lasts.values()].flatMap((step) => playing("a write on the way", step));
}

/** The most telling first. */
export function involvedIn(anomaly: Anomaly, diagnosis: Diagnosis): Involved[] {
  const { origin, at, site } = diagnosis;
  return [
    ...(origin ? [origin] : []),
    ...ofRace(anomaly, diagnosis),
    ...ofFault(anomaly),
    ...[at, site.step].flatMap((step) => playing("where it goes wrong", step)),
    ...ofScenario(anomaly),
  ];
}

/** The operation whose request or message comes twice: by a fault, or as all that a scenario does. */
function repeatedBy(anomaly: Anomaly): string | undefined {
  const fault = faultIn(anomaly);
  if (fault) return isMereRepeat(fault.fault) ? fault.by?.program.operation.name : undefined;
  if (anomaly.kind !== "unmet" && anomaly.kind !== "unwanted end") return undefined;
  const { requests, inTurn, waits } = anomaly.scenario;
  const isTwice = requests.length > 1 && requests.every((request) => isDeepStrictEqual(request, requests[0]));
  return inTurn && !waits && isTwice ? requests[0]?.operation : undefined;
}

/** One step can lack several checks, so without a stale check or a fault to go by, only the very same requests share a root. */
export function rootsOf(design: Design, anomaly: Anomaly, diagnosis: Diagnosis): string[] {
  const { site, at = site.step } = diagnosis;
  const { cause, trial } = anomaly;
  const told = (step: Step | undefined): unknown => step && [step.span.line, printStepLine(step, design.database)];
  const repeated = repeatedBy(anomaly);
  const repeat = repeated === undefined ? [] : [`again ${repeated}`];
  if (cause === "fault") {
    const deed = lastDeedIn(anomaly);
    return repeat.length > 0 || !deed ? repeat : [JSON.stringify([cause, told(deed)])];
  }
  if (cause === "race" && site.check) return [JSON.stringify([cause, told(site.check), told(site.step)])];
  return at ? [...repeat, JSON.stringify([cause, at.span.line, trial.calls, trial.start])] : repeat;
}
