import type { AuditOptions } from "../../audit/options.js";
import type { Finding, Question, Report } from "../../model/report.js";
import { printable } from "../../report/printable.js";
import { marksOf, NO_LETTER } from "../../report/questions.js";
import { codeLines, headlineLines } from "../../report/text/finding.js";
import { indent, paragraphs, WIDTH, wrap } from "../../report/text/layout.js";
import { optionLines } from "../../report/text/question.js";
import type { Style } from "../../report/text/style.js";
import { fileChangesBetween, rewrite } from "../../write/rewrite/index.js";
import { save } from "../files/save.js";
import { notify, print, styleOf } from "../terminal.js";
import { type AuditedVersion, auditedVersionOf, standing } from "./audited-version.js";
import { diffLines } from "./diff.js";
import type { FlagDecision } from "./flags.js";

const ROOM = WIDTH - 2;

/** A flag stays on one line however long its id is, so that it can be copied. */
function flagLine(flag: string, style: Style): string {
  return style.cyan(printable(flag));
}

function findingEntry(finding: Finding, style: Style): string[] {
  const fix = finding.fixes.find(({ verified }) => verified);
  const offer = fix
    ? [...wrap(fix.title, "Fix (verified): ", ROOM, "  "), flagLine(`--fix ${finding.id}`, style)]
    : ["No verified fix.", flagLine(`--accept ${finding.id}=REASON`, style)];
  return [...headlineLines(finding, style), ...indent([...wrap(finding.message, "", ROOM), ...offer])];
}

function questionEntry(question: Question, style: Style): string[] {
  const marks = marksOf(question.options);
  const flag = (key: string): string => flagLine(`--answer ${question.id}=${key}`, style);
  const isLettered = !marks.includes(NO_LETTER);
  const options = question.options.flatMap((option, index) => [
    ...optionLines(option, question.recommended, style, ROOM, marks[index]),
    ...indent(isLettered ? [] : [flag(option.key)]),
  ]);
  return [
    ...wrap(question.text),
    ...indent(question.atStake?.flatMap((finding) => headlineLines(finding, style, "at stake", ROOM)) ?? []),
    ...indent([
      ...codeLines(question.reading ?? "", style, ROOM, Infinity),
      ...options,
      ...(isLettered ? [flag("KEY")] : []),
    ]),
  ];
}

/** What is open, each item with the flag that settles it. */
export function list(report: Report): void {
  const style = styleOf(process.stdout);
  print(
    paragraphs([
      ...report.findings.map((finding) => findingEntry(finding, style)),
      ...report.questions.map((question) => questionEntry(question, style)),
      [standing(report)],
    ]),
  );
}

/** Each order meets the design as the ones before it left it. */
async function carryOut(
  start: AuditedVersion,
  orders: readonly FlagDecision[],
  options: AuditOptions,
): Promise<AuditedVersion> {
  let stage = start;
  for (const order of orders) {
    const decision = order.decide(stage.report);
    if (decision) stage = auditedVersionOf(await rewrite(stage.designFiles, decision), options);
    else if (order.decide(start.report)) notify(`${order.id} was settled by an earlier change.`);
    else throw order.unknown(stage.report);
  }
  return stage;
}

/** Prints the diff of all the orders together, and writes all of it or nothing. */
export async function batch(
  start: AuditedVersion,
  orders: readonly FlagDecision[],
  { yes, ...options }: AuditOptions & { readonly yes?: boolean },
): Promise<void> {
  const end = await carryOut(start, orders, options);
  const revisions = fileChangesBetween(start.designFiles, end.designFiles);
  print(diffLines(revisions, styleOf(process.stdout)));
  if (revisions.length === 0) return notify(`Nothing changes. ${standing(end.report)}`);
  if (yes) await save(start.designFiles.files, revisions);
  const files = revisions.map(({ file }) => file).join(" and ");
  notify(yes ? `Wrote ${files}.` : "Nothing was written. Add --yes to write this change.");
  notify(`${yes ? "" : "After it: "}${standing(end.report)}`);
}
