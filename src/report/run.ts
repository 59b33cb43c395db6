import type { Report } from "../model/report.js";
import type { Problem } from "../model/source.js";
import type { Baseline } from "./baseline.js";

/** A report, and how it compares with an earlier version of its design where one was asked for. */
export interface Audited extends Report {
  readonly baseline?: Baseline;
}

/** Why a file has no report. */
export interface Failure {
  readonly file: string;
  readonly line: number;
  readonly message: string;
  readonly mend: string;
}

/** What one call of the audit gives, and what every format prints. */
export interface Run {
  readonly reports: readonly Audited[];
  readonly failures: readonly Failure[];
}

export function failureOf({ span, message, mend }: Problem): Failure {
  return { file: span.file, line: span.line, message, mend };
}
