import { SEVERITIES } from "../../model/design.js";
import type { Report } from "../../model/report.js";
import { counted } from "../../model/wording.js";
import type { Audited } from "../run.js";
import { advice, againstBaseline, checkNotes, countsOf, MORE_IN_JSON, shellWord, summaryNotes } from "../wording.js";
import { bulletLines } from "./exhibit.js";
import { severityPaint } from "./finding.js";
import { ruleLine, section, statusPaint, verdictLines } from "./heading.js";
import { indent, pad, paragraphs, WIDTH, widest, wrap } from "./layout.js";
import { questionLines } from "./question.js";
import type { Style } from "./style.js";

const INNER = WIDTH - 2;
const MOST_QUESTIONS = 20;

function checkLines({ checks }: Report, style: Style): string[] {
  const nameWidth = widest(checks.map(({ name }) => name));
  const statusWidth = widest(checks.map(({ status }) => status));
  return checks.flatMap((check) => {
    const lead = `${pad(check.name, nameWidth)}  ${pad(statusPaint(check.status, style)(check.status), statusWidth)}  `;
    const blank = " ".repeat(nameWidth + statusWidth + 4);
    const [first = "", ...rest] = checkNotes(check);
    return [...wrap(first, lead, INNER), ...rest.flatMap((note) => wrap(note, blank, INNER))];
  });
}

function countLines({ findings, accepted, baseline }: Audited, style: Style): string[] {
  const counts = countsOf(findings);
  const levels = SEVERITIES.map((level) =>
    (counts[level] ? severityPaint(level, style) : String)(`${counts[level]} ${level}`),
  );
  const line = `Findings: ${levels.join(", ")}${accepted.length ? `; ${accepted.length} accepted` : ""}`;
  return [line, ...(baseline ? wrap(againstBaseline(baseline), "", INNER) : [])];
}

function questionsLines({ questions }: Report, style: Style): string[] {
  const more = questions.length - MOST_QUESTIONS;
  return paragraphs([
    ...questions
      .slice(0, MOST_QUESTIONS)
      .map((question, index) => questionLines(question, `${index + 1}. `, style, INNER)),
    more > 0 ? [style.dim(`and ${counted(more, "more question")}; ${MORE_IN_JSON}`)] : [],
  ]);
}

function nextStep({ file, questions, findings }: Report, style: Style): string[] {
  const canResolve = questions.length > 0 || findings.some(({ fixes }) => fixes.some(({ verified }) => verified));
  if (!canResolve || file.startsWith("<")) return [];
  const purpose = questions.length > 0 ? "To answer questions and apply fixes" : "To apply a fix";
  return wrap(`${purpose}: logic-audit resolve ${shellWord(file)}`, "", WIDTH, "  ").map(style.dim);
}

/** The end of a report, with the verdict last: that is what stays on the screen. */
export function summaryLines(report: Audited, style: Style): string[] {
  return paragraphs([
    [ruleLine("Summary", style), ...indent([...checkLines(report, style), "", ...countLines(report, style)])],
    ...summaryNotes(report).map(([title, items]) => section(title, bulletLines(items, INNER), style)),
    section("Questions", questionsLines(report, style), style),
    [...verdictLines(report.verdict, advice(report), style), ...nextStep(report, style)],
  ]);
}
