import { SEVERITIES, type Severity } from "../model/design.js";
import type { Finding, Report } from "../model/report.js";
import type { Problem } from "../model/source.js";
import type { Baseline } from "./baseline.js";
import type { Style } from "./text/style.js";

/** A report, and how it compares with an earlier version of its design where one was asked for. */
export interface Audited extends Report {
  readonly baseline?: Baseline;
}

/** Why a file has no report. */
export interface FileFailure {
  readonly file: string;
  readonly line: number;
  readonly message: string;
  readonly mend: string;
}

/** What one call of the audit gives, and what every format prints. */
export interface AuditRun {
  readonly reports: readonly Audited[];
  readonly failures: readonly FileFailure[];
  /** Its reports are of code. */
  readonly isScan?: boolean;
}

/** The flags that decide the exit status. */
export interface Gate {
  readonly failOn?: Severity | "never";
  readonly strict?: boolean;
}

/** What a format may need besides the reports. */
export interface Setting {
  readonly style: Style;
  readonly gate: Gate;
  /** Everything, where a report would show only what matters most. */
  readonly full?: boolean;
}

/** A finding, and the report that has it. */
export interface Reported {
  readonly finding: Finding;
  readonly report: Audited;
}

/** The most serious first, whatever their file. */
export function findingsOf({ reports }: Pick<AuditRun, "reports">): Reported[] {
  return reports
    .flatMap((report) => report.findings.map((finding) => ({ finding, report })))
    .sort((a, b) => SEVERITIES.indexOf(a.finding.severity) - SEVERITIES.indexOf(b.finding.severity));
}

/** What each of a run's reports is about. */
export function nounOf({ isScan }: AuditRun): string {
  return isScan ? "scan" : "design";
}

export function failureOf({ span, message, mend }: Problem): FileFailure {
  return { file: span.file, line: span.line, message, mend };
}
