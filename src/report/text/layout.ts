import { basename } from "node:path";
import stringWidth from "fast-string-width";
import { printable } from "../printable.js";
import type { Paint } from "./style.js";

/** The columns that a text report may use. */
export const WIDTH = 80;

/** ASCII and the report's own lines: one column each, so most reports never pay for measuring Unicode. */
const NARROW = /^[ -~─═│├└]*$/;

let segmenter: Intl.Segmenter | undefined;

/** The columns that a text takes on a terminal. Colour codes take none. */
export function widthOf(text: string): number {
  return NARROW.test(text) ? text.length : stringWidth(text);
}

export function pad(text: string, width: number): string {
  return text + " ".repeat(Math.max(0, width - widthOf(text)));
}

export function padStart(text: string, width: number): string {
  return " ".repeat(Math.max(0, width - widthOf(text))) + text;
}

export function widest(texts: readonly string[]): number {
  return texts.reduce((most, text) => Math.max(most, widthOf(text)), 0);
}

/** The longest start of a text that fits; never empty, so that a caller always advances. */
function head(text: string, width: number): string {
  if (NARROW.test(text.slice(0, width + 1))) return text.slice(0, Math.max(1, width));
  segmenter ??= new Intl.Segmenter();
  let kept = "";
  let used = 0;
  // Segmenting costs as much as the whole text is long, so it gets no more than could fit.
  for (const { segment } of segmenter.segment(text.slice(0, (width + 1) * 16))) {
    used += widthOf(segment);
    if (used > width && kept) break;
    kept += segment;
  }
  return kept;
}

export function truncate(text: string, width: number): string {
  const clean = printable(text);
  return widthOf(clean) <= width ? clean : `${head(clean, width - 1)}…`;
}

/** Breaks at spaces, and inside a word only where it is longer than a line: then after a slash or colon if it can. */
function breakLines(text: string, firstWidth: number, width: number): string[] {
  const lines: string[] = [];
  let rest = text;
  while (rest) {
    let line = head(rest, lines.length ? width : firstWidth);
    if (line.length < rest.length && rest[line.length] !== " ") {
      const space = line.lastIndexOf(" ");
      const word = rest.slice(space + 1, space + width + 2).split(" ", 1)[0] ?? "";
      if (space > 0 && widthOf(word) <= width) line = line.slice(0, space);
      else line = /^.{8,}[/:]/.exec(line)?.[0] ?? line;
    }
    lines.push(line.trimEnd());
    rest = rest.slice(line.length).trimStart();
  }
  return lines;
}

/**
 * A design's text as printable lines of at most `width` columns. The first line starts with `lead`, which may be
 * coloured, and the others hang below its end unless `hang` says otherwise.
 */
export function wrap(text: string, lead = "", width = WIDTH, hang = " ".repeat(widthOf(lead))): string[] {
  const lines = breakLines(printable(text).trim(), width - widthOf(lead), width - widthOf(hang));
  return lines.length ? lines.map((line, index) => (index ? hang : lead) + line) : [lead.trimEnd()];
}

/** Puts a place at the right end of the last line: with the file's folder where that fits, else without, else below. */
export function withPlace(lines: readonly string[], file: string, line: number, paint: Paint, width = WIDTH): string[] {
  const last = lines.at(-1) ?? "";
  const room = width - widthOf(last);
  const short = printable(`${basename(file)}:${line}`);
  const place = [printable(`${file}:${line}`), short].find((each) => widthOf(each) + 2 <= room);
  if (place) return [...lines.slice(0, -1), last + paint(padStart(place, room))];
  return [...lines, ...wrap(short, "", width).map((part) => paint(padStart(part, width)))];
}

export function indent(lines: readonly string[], by = "  "): string[] {
  return lines.map((line) => line && by + line);
}

/** The blocks that hold anything, with an empty line between them. */
export function paragraphs(blocks: readonly (readonly string[])[]): string[] {
  return blocks.filter((block) => block.length).flatMap((block, index) => (index ? ["", ...block] : block));
}
