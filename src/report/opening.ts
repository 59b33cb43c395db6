/** The first and the last lines of a report: how things stand, what was not examined, and what to do next. */

import { groupBy, unique } from "../model/collections.js";
import type { Report } from "../model/report.js";
import { surveyOf } from "../model/scan.js";
import { conjoined, counted } from "../model/wording.js";
import { isConfirmation, stakesOf } from "./questions.js";
import type { Audited } from "./run.js";
import { surveyNote } from "./survey.js";
import { againstBaseline, countsBySeverity, type Notes, shellWord, tally } from "./wording.js";

const MOST_LINES_NAMED = 4;

interface Place {
  readonly file: string;
  readonly line: number;
}

/** A command, and what it is for. */
export interface NextStep {
  readonly purpose: string;
  readonly command: string;
}

/** "Findings: 1 critical. Questions: 2, with 1 high at stake. Against main: 1 new, 0 known, 0 fixed." */
export function countsNote(report: Audited): string {
  const { findings, accepted, questions, baseline } = report;
  const asked = questions.filter((question) => !isConfirmation(question)).length;
  const stakes = stakesOf(report);
  const parts = [
    findings.length ? `Findings: ${tally(findings)}.` : "No findings.",
    accepted.length && `Accepted: ${accepted.length}.`,
    asked && `Questions: ${asked}${stakes.length ? `, with ${conjoined(countsBySeverity(stakes))} at stake` : ""}.`,
    baseline && againstBaseline(baseline),
  ];
  return parts.filter(Boolean).join(" ");
}

/** "lines 3, 8 and 2 more". A line of the design itself needs no file name. */
function placesIn({ file }: Pick<Report, "file">, places: readonly Place[]): string {
  const isOwn = places.every((place) => place.file === file);
  const all = unique(places.map((place) => (isOwn ? `${place.line}` : `${place.file}:${place.line}`)));
  const rest = all.length - MOST_LINES_NAMED;
  const named = conjoined(rest > 1 ? [...all.slice(0, MOST_LINES_NAMED), `${rest} more`] : all);
  return isOwn ? `${all.length > 1 ? "lines" : "line"} ${named}` : named;
}

/** "Read: 2 tables, 3 operations. Not read: lines 40 and 52." */
export function readNote(report: Report): string {
  const { summary, reading, unread } = report;
  const some = (things: readonly unknown[], noun: string): string[] =>
    things.length ? [counted(things.length, noun)] : [];
  const parts = [
    ...some(summary.entities, "table"),
    ...some(summary.machines, "lifecycle"),
    summary.operations.length ? counted(summary.operations.length, "operation") : "no operations",
    ...some(summary.resources, "resource"),
    ...some(summary.queues, "queue"),
    ...some(summary.externals, "external call"),
  ];
  const survey = surveyOf(report);
  const read = survey ? surveyNote(survey) : `Read${reading ? ` with ${reading}` : ""}: ${parts.join(", ")}.`;
  return unread.length ? `${read} Not read: ${placesIn(report, unread)}.` : read;
}

/** A file in which no design was found gets hints in the place of a report. */
export function wantsHints(report: Report): boolean {
  return report.verdict === "nothing-to-audit" && !surveyOf(report);
}

/** Which checks a pass rests on. Empty for any other verdict. */
export function passedNote({ verdict, checks }: Report): string {
  const names = checks.filter(({ status }) => status === "pass").map(({ name }) => name);
  return verdict === "pass" && names.length > 0 ? `Passed: ${names.join(", ")}.` : "";
}

/** What kept a check from finishing, each once. Lines that were not read have a list of their own. */
export function otherGaps({ checks }: Report): string[] {
  return unique(checks.flatMap(({ gaps, unreadGap }) => gaps.filter((gap) => gap !== unreadGap)));
}

/** What the reader must know to trust the verdict. A notice that holds for several lines is said once. */
export function noticesOf(report: Audited): Notes {
  const once = <Item extends Place>(items: readonly Item[], textOf: (item: Item) => string): string[] =>
    [...groupBy(items, textOf)].map(([text, places]) => `${placesIn(report, places)}: ${text}`);
  const named = ({ rule, subject }: Report["findings"][number]): string => `${rule} in ${subject}`;
  return [
    ["Not examined", otherGaps(report)],
    ["Not read", once(report.unread, ({ reason }) => reason)],
    ["Warnings", once(report.warnings, ({ message }) => message)],
    ["Fixed", report.baseline?.fixed.map(named) ?? []],
  ];
}

/** A design that was piped in has no name to type. */
function commandOn({ file }: Pick<Report, "file">, words: string, flags = ""): string | undefined {
  return file.startsWith("<") ? undefined : ["logic-audit", words, shellWord(file), flags].filter(Boolean).join(" ");
}

/** The one line for all the operations whose reading nobody has confirmed. */
export function unconfirmedNote(report: Report, isFull = false): NextStep | undefined {
  const count = report.questions.filter((question) => (isFull ? question.confirms : isConfirmation(question))).length;
  if (count === 0) return undefined;
  return {
    purpose: `${counted(count, "operation")} read from prose ${count > 1 ? "are" : "is"} unconfirmed. To see the steps`,
    command: commandOn(report, "resolve") ?? "--format json",
  };
}

/** What opens a finding or a question that has only a few words here. */
export function explainStep(report: Report): NextStep {
  if (surveyOf(report)) return { purpose: "To open them", command: commandOn(report, "scan", "--full") ?? "--full" };
  return { purpose: "To open one", command: commandOn(report, "explain ID") ?? "--full" };
}

function resolveStep(report: Report): NextStep | undefined {
  const canFix = report.findings.some(({ fixes }) => fixes.some(({ verified }) => verified));
  const jobs = [...(report.questions.length ? ["answer"] : []), ...(canFix ? ["apply a fix"] : [])];
  const command = commandOn(report, "resolve");
  return jobs.length && command ? { purpose: `To ${conjoined(jobs, "or")}`, command } : undefined;
}

export function readStep(report: Report): NextStep | undefined {
  const command = commandOn(report, "read", "--model PROVIDER/NAME");
  const purpose = "To have a model read the prose (for a coding agent: logic-audit init skill)";
  return command && report.unread.some(({ prose }) => prose) ? { purpose, command } : undefined;
}

/** The commands that end a report. */
export function nextSteps(report: Report, isFull = false): NextStep[] {
  const steps = [resolveStep(report), readStep(report)].filter((step) => step !== undefined);
  if (steps.length > 0 || isFull || report.verdict === "nothing-to-audit") return steps;
  if (surveyOf(report))
    return [{ purpose: "To see the whole map", command: commandOn(report, "scan", "--full") ?? "--full" }];
  return [{ purpose: "To see the bounds and assumptions", command: commandOn(report, "", "--full") ?? "--full" }];
}
