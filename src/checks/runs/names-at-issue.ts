import { tableOf } from "../../analysis/statements.js";
import type { Anomaly } from "../../explore/observed/anomaly.js";
import type { Difference } from "../../explore/observed/differences.js";
import type { Step } from "../../model/steps.js";
import type { Diagnosis } from "./diagnosis.js";
import { faultIn } from "./interruptions.js";
import { MOST_CONSEQUENCES, notable } from "./phrases.js";

/** The table, external or queue that a step is aimed at. */
export function targetOf(step: Step | undefined): string[] {
  if (step?.kind === "call") return [step.external];
  if (step?.kind === "publish") return [step.queue];
  return step?.kind === "sql" ? [tableOf(step.statement) ?? []].flat() : [];
}

function namesOf(differences: readonly Difference[]): string[] {
  return notable(differences)
    .slice(0, MOST_CONSEQUENCES)
    .flatMap((each) => (each.kind === "changed" ? [each.fact.subject, each.column] : each.fact.subject));
}

/** The parts of the design that a finding is about. Its story keeps to these. */
export function namesAtIssue(diagnosis: Diagnosis, anomaly: Anomaly): string[] {
  const { differences = [], harmed, detail, site, mentions = [] } = diagnosis;
  return [
    ...namesOf(differences),
    ...(anomaly.kind === "unfinished" ? namesOf(anomaly.leftBehind) : []),
    ...(harmed ? [harmed.subject, harmed.column ?? []].flat() : []),
    ...targetOf(faultIn(anomaly)?.step),
    ...(site.locks ?? []),
    ...detail,
    ...mentions,
  ];
}
