import type { Investigation } from "../../model/evidence/report.js";
import { reaches } from "../gate.js";
import { printableJson } from "../printable.js";
import type { Gate } from "../run.js";
import type { Style } from "../text/style.js";
import { investigationMarkdown } from "./markdown.js";
import { investigationText } from "./text.js";

export type InvestigationFormat = "text" | "markdown" | "json";

export function renderInvestigation(report: Investigation, format: InvestigationFormat, style: Style): string {
  if (format === "json") return printableJson({ version: 1, ...report });
  return format === "markdown" ? investigationMarkdown(report) : investigationText(report, style);
}

/** Whether it gives exit status 1, by the same measure as an audit. */
export function investigationBlocks({ findings, questions, notExamined }: Investigation, gate: Gate): boolean {
  const counted = findings.filter(({ severity }) => reaches(severity, gate));
  if (!gate.strict) return counted.some(({ confidence }) => confidence === "confirmed");
  const unverified = findings.some(({ confidence }) => confidence === "unverified");
  return unverified || counted.length + questions.length + notExamined.length > 0;
}
