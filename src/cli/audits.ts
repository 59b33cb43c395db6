import { audit } from "../audit/audit.js";
import type { AuditOptions } from "../audit/options.js";
import { uniqueBy } from "../model/collections.js";
import type { Design } from "../model/design.js";
import type { Report, Shortfall } from "../model/report.js";
import { surveyOf } from "../model/scan.js";
import { InputError } from "../model/source.js";
import { blocks, fallsShort } from "../report/gate.js";
import type { Gate } from "../report/run.js";
import { type Audited, type AuditRun, type FileFailure, failureOf } from "../report/run.js";
import type { Gathered } from "./designs/gather.js";
import type { Failed } from "./designs/open.js";
import { EXIT, type ExitStatus, printError, reasonOf } from "./errors.js";
import { withProgress } from "./progress.js";
import { archive, sharing } from "./race-archive.js";
import { notify } from "./terminal.js";

/** The flags that every auditing command has. */
export type AuditFlags = Gate & Omit<AuditOptions, "onProgress" | "archive">;

/** `meanwhile` is called now and then. */
export function auditOne(design: Design, { requests, maxStates, timeout }: AuditFlags, meanwhile?: () => void): Report {
  return withProgress((show) => {
    const onProgress: typeof show = (progress) => {
      show?.(progress);
      meanwhile?.();
    };
    return sharing(() => audit(design, { requests, maxStates, timeout, onProgress, archive }));
  });
}

function failuresOf({ file, error }: Failed): FileFailure[] {
  if (error instanceof InputError) return error.problems.map(failureOf);
  return [{ file, line: 1, message: reasonOf(error), mend: "" }];
}

/** Prints each error once: wrong settings fail every design under them in the same words. */
export function failuresIn(failed: readonly Failed[]): FileFailure[] {
  const distinct = uniqueBy(failed, (each) => JSON.stringify(failuresOf(each)));
  for (const { file, error } of distinct) printError(error, file);
  return distinct.flatMap(failuresOf);
}

/** Audits each design, and prints the error of each file that has no report. `finish` may add a baseline. */
export async function auditAll(
  { designs, failed }: Gathered,
  flags: AuditFlags,
  finish: (report: Report) => Promise<Audited> | Audited = (report) => report,
  reportOn = async (design: Design): Promise<Report> => auditOne(design, flags),
): Promise<AuditRun> {
  const reports: Audited[] = [];
  const allFailed = [...failed];
  for (const design of designs) {
    try {
      reports.push(await finish(await reportOn(design)));
    } catch (error) {
      allFailed.push({ file: design.file, error });
    }
  }
  return { reports, failures: failuresIn(allFailed) };
}

const CAUSES: Readonly<Record<Shortfall["cause"], string>> = {
  cut: "the search was cut short; raise --max-states or --timeout, or split the design",
  "not-simulated": "this is not simulated; the report says why",
  "never-ran": "no run got through these steps; check their guards, or give `params` that pass them",
};

/** Status 3 where a report falls short, with each cause's first place on standard error. */
export function statusOfCoverage(reports: readonly Report[], gate: Gate = {}): ExitStatus {
  const short = reports.filter((report) => fallsShort(report, gate));
  for (const report of short) {
    for (const { cause, file, line } of uniqueBy(report.shortfalls, (each) => each.cause)) {
      notify(
        `${file}:${line}: not audited in full: ${surveyOf(report) ? "the scan was cut short; raise --timeout" : CAUSES[cause]}.`,
      );
    }
  }
  return short.length > 0 ? EXIT.unfinished : EXIT.ok;
}

export function statusOf({ reports, failures }: AuditRun, gate: Gate): ExitStatus {
  if (failures.length > 0) return EXIT.wrong;
  return reports.some((report) => blocks(report, gate)) ? EXIT.blocked : statusOfCoverage(reports, gate);
}
