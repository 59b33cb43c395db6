/** What a run needs that its document does not say. Each is worded to follow "it holds only if". */
import type { Anomaly } from "../../explore/observed/anomaly.js";
import { historyOf, isDeed } from "../../explore/observed/writes.js";
import { isMereRepeat } from "../../model/faults.js";
import type { Diagnosis } from "./diagnosis.js";
import { breaksStatedRule } from "./evident-harm.js";
import { faultIn } from "./interruptions.js";

function ofSketchedFlow({ operation, site }: Diagnosis, { trial }: Anomaly): string | undefined {
  const flow = [operation, site.rival, ...trial.operations].find((each) => each?.sketched);
  return flow && `"${flow.name}", whose steps the document does not give, works as the reader filled it in`;
}

/** A document tells the steps of a flow far more often than what picks up after it has broken off. */
function ofBrokenOffWork({ isRepeat }: Diagnosis, anomaly: Anomaly): string | undefined {
  const fault = faultIn(anomaly);
  if (anomaly.kind !== "unfinished" || isRepeat || !fault || isMereRepeat(fault.fault)) return undefined;
  const { events } = historyOf(anomaly.trail);
  const isHandled = events.slice(events.indexOf(fault) + 1).some((event) => event.by === fault.by && isDeed(event));
  return isHandled ? undefined : "nothing that the document leaves out, such as a reconciliation, finishes the work";
}

/** With no race and no fault it is the input that breaks the rule, and a reading leaves out how input is validated. */
function ofChosenInput(_: Diagnosis, anomaly: Anomaly): string | undefined {
  const isChosen = anomaly.cause === "alone" && anomaly.trial.scenario === undefined;
  return isChosen && breaksStatedRule(anomaly) ? "the data and the input that the checker chose can occur" : undefined;
}

function ofChosenAnswer(_: Diagnosis, anomaly: Anomaly): string | undefined {
  const isChosen = anomaly.kind === "unwanted end" && anomaly.isOtherAnswer;
  return isChosen ? "the promise is also meant for the answer that the checker gave an external" : undefined;
}

function ofOverlappingJobs(_: Diagnosis, { cause, trial }: Anomaly): string | undefined {
  const isOfJobs = cause === "race" && trial.operations.every(({ trigger }) => trigger.kind === "cron");
  return isOfJobs && trial.scenario === undefined ? "two runs of scheduled jobs overlap" : undefined;
}

const PRESUMPTIONS = [ofSketchedFlow, ofBrokenOffWork, ofChosenInput, ofChosenAnswer, ofOverlappingJobs];

export function presumptionOf(diagnosis: Diagnosis, anomaly: Anomaly): string | undefined {
  return diagnosis.presumes ?? PRESUMPTIONS.map((each) => each(diagnosis, anomaly)).find(Boolean);
}
