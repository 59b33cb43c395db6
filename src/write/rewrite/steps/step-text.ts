/** Rewrites steps that stand one to a line, as text or as the items of a YAML list. */

import { allSteps, type Step, type Steps } from "../../../model/steps.js";
import type { Range, TextEdit } from "../../../read/source.js";
import type { Spelling } from "../../../sql/stores.js";
import { alignLines, movesIn } from "../../align.js";
import type { Versions } from "../../changes.js";
import { deletedMarkOf, linesOf, printSteps, type StepLine, withoutColon, wrapped } from "../../steps.js";
import { reworded } from "../reword.js";
import * as text from "../text.js";
import { blockScalar } from "../yaml/values.js";
import { commentAfter, commentsAbove, commentsWithin } from "./comments.js";

const WIDTH = 80;
/** A reworded line is left on one line up to this length. */
const LONGEST = 100;

/** Where steps are written. A line break comes before the first. */
interface Sheet {
  readonly text: string;
  readonly dialect: Spelling;
  readonly isList: boolean;
  rangeOf(step: Step): Range;
}

interface Written extends StepLine {
  readonly range?: Range;
  /** A whole block that is not laid out one step to a line. It is kept or replaced as one. */
  readonly isWhole?: boolean;
}

/** For a step whose mark stands in the text already. */
function withoutMark(line: Written, step: Step): Written {
  const text = line.text.slice(0, line.text.length - deletedMarkOf(step).length);
  return { ...line, text, step: "includingDeleted" in step ? { ...step, includingDeleted: undefined } : step };
}

function standsAlone(sheet: Sheet, { start }: Range): boolean {
  return (sheet.isList ? /^[ \t>]*- +["']?$/ : /^[ \t>]*$/).test(text.before(sheet.text, start));
}

/** Finds `else:` and `catch:` between the lines around them. */
function located(sheet: Sheet, lines: readonly StepLine[]): Written[] {
  return lines.map((line, index) => {
    if (line.step) return { ...line, range: sheet.rangeOf(line.step) };
    const [from, to] = [lines[index - 1]?.step, lines[index + 1]?.step].map((step) => step && sheet.rangeOf(step));
    const gap = from && to ? sheet.text.slice(from.end, to.start) : "";
    const match = /(\n[ \t>]*(?:- +)?)((?:else|catch)[ \w]*:)/i.exec(gap);
    const [, lead = "", words] = match ?? [];
    const start = (from?.end ?? 0) + (match?.index ?? 0) + lead.length;
    return words ? { ...line, range: { start, end: start + words.length } } : line;
  });
}

function wholeLine(sheet: Sheet, step: Step, range?: Range): Written {
  return { depth: 0, text: printSteps([step], sheet.dialect), range, isWhole: true };
}

function writtenLines(sheet: Sheet, steps: Steps): Written[] {
  return steps.flatMap((step) => {
    const lines = located(sheet, linesOf([step], sheet.dialect));
    if (lines.every(({ range }) => range && standsAlone(sheet, range))) return lines;
    const ends = allSteps([step]).map((inner) => sheet.rangeOf(inner).end);
    return [wholeLine(sheet, step, { start: sheet.rangeOf(step).start, end: Math.max(...ends) })];
  });
}

function printed(sheet: Sheet, line: StepLine, margin: string): string[] {
  if (!sheet.isList) return wrapped(line, WIDTH - margin.length);
  const isHeader = line.step ? "body" in line.step && !line.step.redis : line.text.endsWith(":");
  return [isHeader ? `- ${blockScalar(withoutColon(line.text))}:` : `- ${blockScalar(line.text)}`];
}

/** The edits that turn one line into the other where it stands; undefined when it has to be written anew. */
function rewording(sheet: Sheet, old: Written, line: StepLine, margin: string): TextEdit[] | undefined {
  if (old.text === line.text) return [];
  if (!old.range || old.isWhole) return undefined;
  const { start, end } = old.range;
  const written = sheet.text.slice(start, end);
  const header = (words: string): string => (written.endsWith(":") ? words : withoutColon(words));
  const words = reworded(written, header(old.text), header(line.text));
  const [oldMark, newMark] = [deletedMarkOf(old.step), deletedMarkOf(line.step)];
  const mark = newMark && !oldMark ? [text.insertion(written.length, newMark)] : [];
  const result = words && text.applied(written, [...words, ...mark]);
  const longest = (sql: string): number => Math.max(...(margin + sql).split("\n").map((part) => part.length));
  const fits = result !== undefined && longest(result) <= Math.max(LONGEST, longest(written));
  if (sheet.isList) {
    const isPlain = !/["']$/.test(text.before(sheet.text, start)) && result && blockScalar(result) === result;
    if (!isPlain) return undefined;
  } else if (!words || !fits) {
    const unmarked = oldMark && line.step ? withoutMark(line, line.step) : line;
    const lines = [...commentsWithin(written), ...printed(sheet, unmarked, margin)];
    return [text.replacement(old.range, lines.join(`\n${margin}`))];
  }
  return text.shifted([...(words ?? []), ...mark], start);
}

/** Moves each of a step's lines to a new margin, unless an edit replaces that part. */
function indenting(sheet: Sheet, range: Range, margin: string, others: readonly TextEdit[]): TextEdit[] {
  const old = text.indentAt(sheet.text, range.start);
  if (old === margin) return [];
  const first = text.lineStart(sheet.text, range.start);
  const starts = [
    first,
    ...[...sheet.text.slice(first, range.end).matchAll(/\n/g)].map(({ index }) => first + index + 1),
  ];
  return starts
    .filter((at) => sheet.text.startsWith(old, at) && !others.some(({ start, end }) => start < at && at <= end))
    .map((at) => text.replacement({ start: at, end: at + old.length }, margin));
}

/** A line that is written in a new place or anew, without its margin. It keeps what it can of the old one's text. */
function rewritten(sheet: Sheet, old: Written | undefined, line: Written, margin: string): string[] {
  const fresh = line.isWhole ? line.text.split("\n") : printed(sheet, line, margin);
  if (!old?.range) return fresh;
  const own = text.indentAt(sheet.text, old.range.start);
  const edits = rewording(sheet, old, line, own);
  if (!edits) return fresh.with(-1, fresh.at(-1) + commentAfter(sheet.text, old.range));
  const start = text.lineStart(sheet.text, old.range.start);
  return text
    .applied(sheet.text.slice(start, text.lineEnd(sheet.text, old.range.end)), text.shifted(edits, -start))
    .split("\n")
    .map((part) => (part.startsWith(own) ? part.slice(own.length) : part));
}

/** The margin of each line of the new version. A block keeps the one that its author gave it, where it can. */
function marginsOf(sheet: Sheet, pairs: readonly Versions<Written>[], base: string): Map<StepLine, string> {
  const indentOf = (line: Written | undefined): string =>
    line?.range ? text.indentAt(sheet.text, line.range.start) : "";
  const unit = indentOf(pairs.find(({ before }) => before?.depth === 1)?.before).slice(base.length);
  const present = pairs.flatMap(({ before, after }) => (after ? [{ before, after }] : []));
  const open = [base];
  const margins = new Map<StepLine, string>();
  for (const [index, { after }] of present.entries()) {
    const outer = open[after.depth - 1] ?? base;
    if (open.length <= after.depth) {
      const sibling = present
        .slice(index)
        .find((pair) => pair.after.depth < after.depth || pair.before?.depth === after.depth);
      const own = sibling?.after.depth === after.depth ? indentOf(sibling.before) : "";
      open[after.depth] = own.length > outer.length ? own : outer + (unit || (sheet.isList ? "    " : "  "));
    }
    open.length = after.depth + 1;
    margins.set(after, open[after.depth] ?? base);
  }
  return margins;
}

/** Unchanged steps stay, and a step that moves takes its comments along. Undefined when the steps do not stand one to a line. */
export function rewriteLines(sheet: Sheet, before: Steps, after: Steps): TextEdit[] | undefined {
  const old = writtenLines(sheet, before);
  const first = old[0]?.range;
  if (!first || !old.every(({ range }) => range && standsAlone(sheet, range))) return undefined;
  const wholes = new Set(old.filter(({ isWhole }) => isWhole).map((line) => line.text));
  const now = after.flatMap((step): Written[] =>
    wholes.has(wholeLine(sheet, step).text) ? [wholeLine(sheet, step)] : linesOf([step], sheet.dialect),
  );
  const pairs = alignLines(old, now);
  const margins = marginsOf(sheet, pairs, text.indentAt(sheet.text, first.start));
  const moves = movesIn(pairs);
  const movers = new Set(moves.values());
  const topOf = (line: Written, range: Range): number =>
    movers.has(line) ? commentsAbove(sheet.text, range).start : range.start;
  let cursor = text.lineStart(sheet.text, topOf(old[0] as Written, first)) - 1;
  return pairs.flatMap(({ before: was, after: line }) => {
    const margin = (line && margins.get(line)) ?? "";
    const kept = was && line && rewording(sheet, was, line, margin);
    if (was?.range) cursor = text.lineEnd(sheet.text, was.range.end);
    if (was?.range && kept) return [...indenting(sheet, was.range, margin, kept), ...kept];
    const origin = line && moves.get(line);
    const above = origin?.range ? commentsAbove(sheet.text, origin.range).lines : [];
    const lines = line && [...above, ...rewritten(sheet, origin ?? was, line, margin)];
    return [
      ...(was?.range ? [text.withoutLines(sheet.text, { ...was.range, start: topOf(was, was.range) })] : []),
      ...(lines ? [text.insertion(cursor, text.below(margin, lines))] : []),
    ];
  });
}
