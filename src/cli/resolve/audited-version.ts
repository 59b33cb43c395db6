import type { AuditOptions } from "../../audit/options.js";
import type { Report } from "../../model/report.js";
import { counted } from "../../model/wording.js";
import type { DesignFiles } from "../../write/rewrite/index.js";
import { auditOne } from "../audits.js";

/** One version of a design, with its audit. */
export interface AuditedVersion {
  readonly designFiles: DesignFiles;
  readonly report: Report;
}

export function auditedVersionOf(designFiles: DesignFiles, options: AuditOptions): AuditedVersion {
  return { designFiles, report: auditOne(designFiles.design, options) };
}

/** "Verdict: unsafe. Open: 2 findings, 1 question." */
export function standing({ verdict, findings, questions }: Report): string {
  const open = [
    ...(findings.length ? [counted(findings.length, "finding")] : []),
    ...(questions.length ? [counted(questions.length, "question")] : []),
  ];
  return `Verdict: ${verdict}. ${open.length ? `Open: ${open.join(", ")}.` : "Nothing is open."}`;
}
