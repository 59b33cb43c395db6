import { isAtLeast, type Severity } from "../model/design.js";
import type { Audited } from "./run.js";

/** The flags that decide the exit status. */
export interface Gate {
  readonly failOn?: Severity | "never";
  readonly strict?: boolean;
}

/** Whether a finding at this level fails the run, had it been confirmed. */
export function reaches(severity: Severity, { failOn = "high" }: Gate): boolean {
  return failOn !== "never" && isAtLeast(severity, failOn);
}

/** Whether a report gives exit status 1. Against a baseline, only what is new or worse counts. */
export function blocks({ findings, questions, checks, baseline }: Audited, gate: Gate): boolean {
  const counted = findings.filter(
    ({ id, severity }) => reaches(severity, gate) && baseline?.standing.get(id) !== "known",
  );
  if (!gate.strict) return counted.some(({ confidence }) => confidence === "confirmed");
  const unsettled = baseline
    ? baseline.newQuestions.length + baseline.newGaps.length > 0
    : questions.length > 0 || checks.some(({ status }) => status === "incomplete");
  return counted.length > 0 || unsettled;
}
