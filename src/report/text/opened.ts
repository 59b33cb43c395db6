/** A finding or a question in full, for `explain`. */
import { CATALOGUE } from "../../checks/rules.js";
import type { Finding, Question, Report } from "../../model/report.js";
import { ruleSummaryLines } from "../guide.js";
import { askedOf, stakesOf } from "../questions.js";
import { findingLines } from "./finding.js";
import { part } from "./heading.js";
import { paragraphs, WIDTH, wrap } from "./layout.js";
import { questionLines } from "./question.js";
import type { Style } from "./style.js";

function itemsIn(report: Report): (Finding | Question)[] {
  return [...report.findings, ...report.accepted, ...report.questions, ...stakesOf(report)];
}

export function idsIn(report: Report): string[] {
  return itemsIn(report).map(({ id }) => id);
}

function itemBlocks(report: Report, isWanted: (id: string) => boolean, style: Style): string[][] {
  const has = ({ id }: Finding): boolean => isWanted(id);
  const questions = report.questions.filter(
    ({ id, finding, atStake = [] }) =>
      isWanted(id) || (finding !== undefined && isWanted(finding)) || atStake.some(has),
  );
  return [
    ...report.findings.filter(has).map((finding) => findingLines(finding, style)),
    ...report.accepted
      .filter(has)
      .map((finding) => [...findingLines(finding, style, "accepted"), ...wrap(finding.reason, "Accepted: ")]),
    ...questions.map((question) =>
      questionLines(askedOf(question, report), { lead: "", depth: "whole" }, style, WIDTH),
    ),
  ];
}

/** What has this id, or else all whose ids start so; then what their rules are about. Empty where there is none. */
export function openedLines(wanted: string, reports: readonly Report[], style: Style): string[] {
  const ids = reports.flatMap(idsIn);
  const chosen = new Set(ids.includes(wanted) ? [wanted] : ids.filter((id) => id.startsWith(wanted.replace(/…$/, ""))));
  const items = reports.flatMap(itemsIn).filter(({ id }) => chosen.has(id));
  const rules = CATALOGUE.filter(({ id }) => items.some((item) => ("rule" in item ? item.rule : item.topic) === id));
  return paragraphs([
    ...reports.flatMap((report) => itemBlocks(report, (id) => chosen.has(id), style)),
    ...rules.map((rule) => part(rule.id, [ruleSummaryLines(rule, style)], style)),
  ]);
}
