import { isAtLeast, type Severity } from "../model/design.js";
import type { Finding } from "../model/report.js";
import type { Audited, Gate } from "./run.js";

/** Whether a finding at this level fails the run, once it is confirmed. */
export function reaches(severity: Severity, { failOn = "high" }: Gate): boolean {
  return failOn !== "never" && isAtLeast(severity, failOn);
}

/** Against a baseline, only a finding that is new or worse can fail a run. */
export function isBlocking({ id, severity, confidence }: Finding, { baseline }: Audited, gate: Gate): boolean {
  if (baseline?.standing.get(id) === "known") return false;
  return reaches(severity, gate) && (!!gate.strict || confidence === "confirmed");
}

function isUnsettled({ questions, checks, baseline }: Audited): boolean {
  if (baseline) return baseline.newQuestions.length + baseline.newGaps.length > 0;
  return questions.length > 0 || checks.some(({ status }) => status === "incomplete");
}

/** Whether a report gives exit status 1. */
export function blocks(report: Audited, gate: Gate): boolean {
  return report.findings.some((finding) => isBlocking(finding, report, gate)) || (!!gate.strict && isUnsettled(report));
}

/** Whether a report gives exit status 3, where nothing blocks. No baseline excuses it: a new flaw may hide there. */
export function fallsShort({ shortfalls }: Audited, { failOn }: Gate): boolean {
  return failOn !== "never" && shortfalls.length > 0;
}
