import { basename } from "node:path";
import type { Severity } from "../../model/design.js";
import type { Finding, Fix } from "../../model/report.js";
import { evidenceOf } from "../../model/scan.js";
import { printableLines } from "../printable.js";
import { storyOf } from "../story.js";
import { firstOf, fixStatus } from "../wording.js";
import { indent, pad, paragraphs, truncate, WIDTH, widthOf, withPlace, wrap } from "./layout.js";
import { type Paint, PLAIN, type Style } from "./style.js";
import { GUTTER } from "./table.js";
import { timelineLines } from "./timeline.js";

const MOST_CODE_LINES = 40;
const LONGEST_FILE_NAME = 20;
const MOST_READINGS = { told: 2, whole: 20 };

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

function levelOf({ severity, confidence }: Pick<Headline, "severity" | "confidence">, tag?: string): string {
  const tags = [...(confidence === "confirmed" ? [] : [confidence]), ...(tag ? [tag] : [])];
  return tags.length ? `${severity} (${tags.join(", ")})` : severity;
}

/** `critical  double-spend  POST /coupons/:id/use      design.md:7`. `tag` is one more word, such as "new". */
export function headlineLines(finding: Headline, style: Style, tag?: string, width = WIDTH): string[] {
  const { severity, rule, subject, file, line } = finding;
  const level = levelOf(finding, tag);
  const lead = `${style.bold(severityPaint(severity, style)(level))}  ${style.bold(rule)}  `;
  const lines = wrap(subject, lead, width, "  ");
  return file === undefined ? lines : withPlace(lines, file, line ?? 1, style.dim, width);
}

/** Code keeps its indentation; a line that is too long goes on below, further in. */
export function codeLines(code: string, style: Style, width = WIDTH, most = MOST_CODE_LINES): string[] {
  if (!code.trim()) return [];
  return firstOf(printableLines(code), most).flatMap((line) => {
    const margin = " ".repeat(Math.min(line.length - line.trimStart().length, width / 2));
    return wrap(line, margin, width, `${margin}  `).map((part) => part && style.cyan(part));
  });
}

function diffLines(diff: string, style: Style, width: number): string[] {
  return firstOf(printableLines(diff), MOST_CODE_LINES).flatMap((line) => {
    const [, sign = " ", code = line] = /^([-+ ]) (.*)/.exec(line) ?? [];
    const paint = { "+": style.green, "-": style.red }[sign] ?? style.dim;
    return codeLines(code, PLAIN, width - 2).map((part) => paint(`${sign} ${part}`));
  });
}

/** A fix's code. `lead` stands for "Fix (verified)". */
export function changeLines(fix: Fix, style: Style, width = WIDTH, lead = `Fix (${fixStatus(fix)})`): string[] {
  const paint = fix.verified ? style.green : style.bold;
  return [
    ...wrap(fix.title, `${paint(`${lead}:`)} `, width, "  "),
    ...indent(fix.diff ? diffLines(fix.diff, style, width - 2) : codeLines(fix.code, style, width - 2)),
  ];
}

export function fixLines(fix: Fix, style: Style, width = WIDTH): string[] {
  return [...changeLines(fix, style, width), ...(fix.tradeOff ? wrap(fix.tradeOff, "Trade-off: ", width, "  ") : [])];
}

/** What a suspected finding rests on. Where not all fit, doubts come before the steps that lines were read as. */
function readingLines({ readings, linesRead = [] }: Finding, most: number, style: Style, width = WIDTH): string[] {
  const isStep = (reading: string): number => Number(readings.length > most + 1 && linesRead.includes(reading));
  return firstOf(
    readings.toSorted((a, b) => isStep(a) - isStep(b)),
    most,
  ).flatMap((reading) => wrap(reading, "  ", width, "    ").map(style.dim));
}

/** Nothing for a finding that came from no run. */
export function storyLines(finding: Finding, style: Style, width = WIDTH): string[] {
  const story = storyOf(finding);
  return story ? indent(timelineLines(story, style, width - 2)) : [];
}

/** Each line of code that a finding rests on, under its place and what it shows. */
function evidenceLines(finding: Finding, style: Style, width: number): string[] {
  return evidenceOf(finding).flatMap(({ file, line, text, code }) => [
    ...withPlace(wrap(text, "  ", width, "    "), file, line, style.dim, width),
    `    ${style.cyan(truncate(code.replaceAll("\t", " "), width - 4))}`,
  ]);
}

/** What goes wrong and how, without the fixes. */
export function accountLines(
  finding: Finding,
  style: Style,
  tag?: string,
  width = WIDTH,
  mostReadings = MOST_READINGS.whole,
): string[] {
  return paragraphs([
    [
      ...headlineLines(finding, style, tag, width),
      ...wrap(finding.message, "", width),
      ...readingLines(finding, mostReadings, style, width),
    ],
    storyLines(finding, style, width),
    evidenceLines(finding, style, width),
  ]);
}

function idLines({ id }: Finding, style: Style, width: number): string[] {
  return wrap(id, "Id: ", width, "").map(style.dim);
}

/** A finding as a report tells it: its consequence, its timeline and one fix. */
export function toldLines(finding: Finding, style: Style, tag?: string, width = WIDTH): string[] {
  const [fix] = finding.fixes;
  return paragraphs([
    accountLines(finding, style, tag, width, MOST_READINGS.told),
    [...(fix ? fixLines(fix, style, width) : []), ...idLines(finding, style, width)],
  ]);
}

/** A whole finding: every fix, and the test that would prove one. */
export function findingLines(finding: Finding, style: Style, tag?: string, width = WIDTH): string[] {
  const [first, ...others] = finding.fixes;
  const alternative = (fix: Fix): string[] => [
    ...changeLines(fix, style, width, `Or (${fixStatus(fix)})`),
    ...(fix.tradeOff ? wrap(fix.tradeOff, "Trade-off: ", width, "  ") : []),
  ];
  return paragraphs([
    accountLines(finding, style, tag, width),
    [
      ...(first ? fixLines(first, style, width) : []),
      ...others.flatMap(alternative),
      ...(finding.test ? wrap(finding.test, "Test: ", width, "  ") : []),
      ...idLines(finding, style, width),
    ],
  ]);
}

/**
 * A finding in one line, by the id that opens it: `med   stuck-state:orders:held      line 7`. An id that is too long
 * is cut, since its start opens it too. `home` is the file that needs no naming.
 */
export function listedLine(finding: Finding, home: string, style: Style, tag?: string, width = WIDTH): string {
  const { id, severity, file, line } = finding;
  const lead = `${pad(severityPaint(severity, style)(levelOf(finding, tag)), "high".length)}  `;
  const place = file === home ? `line ${line}` : `${truncate(basename(file), LONGEST_FILE_NAME)}:${line}`;
  const room = width - widthOf(lead) - widthOf(place) - GUTTER;
  return `${lead}${pad(truncate(id, room), room + GUTTER)}${style.dim(place)}`;
}
