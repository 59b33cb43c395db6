/** Cuts documents into the parts in which they are sent. */
import type { Citation } from "../model/reading.js";
import { kindOf } from "../read/files/formats.js";
import { Document } from "../read/markdown/document.js";
import { linesIn } from "../read/reading/drift.js";
import type { Source } from "../read/source.js";

export interface Section extends Citation {
  readonly lines: readonly string[];
}

/** Text without headings is cut this often, at a blank line. */
const PLAIN_LINES = 80;
/** Fewer lines than this are not worth sending by themselves. */
const FEWEST_LINES = 15;

function startsIn(source: Source, lines: readonly string[]): number[] {
  if (kindOf(source.file) === "markdown") return new Document(source).headings.map(({ span }) => span.line);
  const starts = [1];
  for (const [index, line] of lines.entries())
    if (!line.trim() && index - (starts.at(-1) ?? 0) >= PLAIN_LINES) starts.push(index + 1);
  return starts;
}

function sectionOf(file: string, first: number, lines: readonly string[]): Section {
  return { file, first, last: first + lines.length - 1, lines };
}

export function sectionsOf(source: Source): Section[] {
  const lines = linesIn(source.verbatim);
  const starts = [...new Set([1, ...startsIn(source, lines)])];
  return starts.map((first, index) =>
    sectionOf(source.file, first, lines.slice(first - 1, (starts[index + 1] ?? lines.length + 1) - 1)),
  );
}

export function sizeOf(sections: readonly Section[]): number {
  return sections.reduce((sum, { lines }) => sum + lines.join("\n").length, 0);
}

/** Between sections, or else inside the only one. Undefined for what is too small to cut. */
export function halvesOf(sections: readonly Section[]): [Section[], Section[]] | undefined {
  const [only] = sections;
  if (!only || sections.reduce((sum, { lines }) => sum + lines.length, 0) < 2 * FEWEST_LINES) return undefined;
  if (sections.length === 1) {
    const middle = only.lines.length >> 1;
    return [
      [sectionOf(only.file, only.first, only.lines.slice(0, middle))],
      [sectionOf(only.file, only.first + middle, only.lines.slice(middle))],
    ];
  }
  const half = sizeOf(sections) / 2;
  let [cut, size] = [1, sizeOf([only])];
  while (cut < sections.length - 1 && size < half) size += sizeOf(sections.slice(cut, ++cut));
  return [sections.slice(0, cut), sections.slice(cut)];
}
