import type { Severity } from "../../model/design.js";
import type { Finding, Fix } from "../../model/report.js";
import { printableLines } from "../printable.js";
import { storyOf } from "../story.js";
import { firstOf, fixStatus } from "../wording.js";
import { indent, paragraphs, WIDTH, withPlace, wrap } from "./layout.js";
import type { Paint, Style } from "./style.js";
import { timelineLines } from "./timeline.js";

const MOST_CODE_LINES = 40;

/** What a finding's first line says. */
interface Headline {
  readonly severity: Severity;
  readonly rule: string;
  readonly subject: string;
  /** Shown unless it is "confirmed". */
  readonly confidence: string;
  readonly file?: string;
  readonly line?: number;
}

export function severityPaint(severity: Severity, style: Style): Paint {
  return { critical: style.red, high: style.red, med: style.yellow, low: style.cyan }[severity];
}

/** `critical  double-spend  POST /coupons/:id/use      design.md:7`. `tag` is one more word, such as "new". */
export function headlineLines(finding: Headline, style: Style, tag?: string, width = WIDTH): string[] {
  const { severity, rule, subject, confidence, file, line } = finding;
  const tags = [...(confidence === "confirmed" ? [] : [confidence]), ...(tag ? [tag] : [])];
  const level = tags.length ? `${severity} (${tags.join(", ")})` : severity;
  const lead = `${style.bold(severityPaint(severity, style)(level))}  ${style.bold(rule)}  `;
  const lines = wrap(subject, lead, width, "  ");
  return file === undefined ? lines : withPlace(lines, file, line ?? 1, style.dim, width);
}

/** Code keeps its indentation; a line that is too long goes on below, further in. */
export function codeLines(code: string, style: Style, width = WIDTH): string[] {
  if (!code.trim()) return [];
  return firstOf(printableLines(code), MOST_CODE_LINES).flatMap((line) => {
    const margin = " ".repeat(Math.min(line.length - line.trimStart().length, width / 2));
    return wrap(line, margin, width, `${margin}  `).map((part) => part && style.cyan(part));
  });
}

export function fixLines(fix: Fix, style: Style, width = WIDTH): string[] {
  const paint = fix.verified ? style.green : style.bold;
  return [
    ...wrap(fix.title, `${paint(`Fix (${fixStatus(fix)}):`)} `, width, "  "),
    ...indent(codeLines(fix.code, style, width - 2)),
    ...(fix.tradeOff ? wrap(fix.tradeOff, "Trade-off: ", width, "  ") : []),
  ];
}

/** What goes wrong and how, without the fixes. */
export function accountLines(finding: Finding, style: Style, tag?: string, width = WIDTH): string[] {
  const story = storyOf(finding);
  return paragraphs([
    [
      ...headlineLines(finding, style, tag, width),
      ...wrap(finding.message, "", width),
      ...firstOf(finding.readings, 8).flatMap((reading) => wrap(reading, "  ", width, "    ").map(style.dim)),
    ],
    story ? indent(timelineLines(story, style, width - 2)) : [],
  ]);
}

/** A whole finding: its first fix in full, and the others by title. */
export function findingLines(finding: Finding, style: Style, tag?: string, width = WIDTH): string[] {
  const [first, ...others] = finding.fixes;
  return paragraphs([
    accountLines(finding, style, tag, width),
    [
      ...(first ? fixLines(first, style, width) : []),
      ...others.flatMap((fix) => wrap(fix.title, fix.verified ? "Or (verified): " : "Or: ", width, "  ")),
      ...(finding.test ? wrap(finding.test, "Test: ", width, "  ") : []),
      ...wrap(finding.id, "Id: ", width, "").map(style.dim),
    ],
  ]);
}
