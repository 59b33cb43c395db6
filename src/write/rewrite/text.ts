/** Small edits to the text of a file. */
import type { Range, Source, TextEdit } from "../../read/source.js";

export function lineStart(text: string, offset: number): number {
  return offset > 0 ? text.lastIndexOf("\n", offset - 1) + 1 : 0;
}

export function lineEnd(text: string, offset: number): number {
  const end = text.indexOf("\n", offset);
  return end < 0 ? text.length : end;
}

export function before(text: string, offset: number): string {
  return text.slice(lineStart(text, offset), offset);
}

/** What another line needs in order to start in the same column, inside the same quotations. */
export function marginAt(text: string, offset: number): string {
  return before(text, offset).replace(/[^>\t]/g, " ");
}

/** The white space and quotation marks that the line starts with. */
export function indentAt(text: string, offset: number): string {
  return /^[ \t>]*/.exec(before(text, offset))?.[0] ?? "";
}

export function startsLine(text: string, offset: number): boolean {
  return /^[ \t>]*$/.test(before(text, offset));
}

export function holds(outer: Range, inner: Range): boolean {
  return outer.start <= inner.start && inner.end <= outer.end;
}

export function textIn({ text }: Pick<Source, "text">, { start, end }: Range): string {
  return text.slice(start, end);
}

export function insertion(at: number, text: string): TextEdit {
  return { start: at, end: at, text };
}

export function replacement({ start, end }: Range, text: string): TextEdit {
  return { start, end, text };
}

/** Edits to a part of a text as edits to the whole, given where the part starts. */
export function shifted(edits: readonly TextEdit[], by: number): TextEdit[] {
  return edits.map(({ start, end, text }) => ({ start: start + by, end: end + by, text }));
}

/** Each line after a line break of its own. */
export function below(margin: string, lines: readonly string[]): string {
  return lines.map((line) => `\n${line ? margin + line : margin.trimEnd()}`).join("");
}

/** New lines under the one that holds the offset, so that a comment on that line stays where it is. */
export function linesAfter(text: string, offset: number, margin: string, lines: readonly string[]): TextEdit {
  return insertion(lineEnd(text, offset), below(margin, lines));
}

/** Takes out the lines that a range touches. */
export function withoutLines(text: string, { start, end }: Range): TextEdit {
  return { start: Math.max(0, lineStart(text, start) - 1), end: lineEnd(text, end), text: "" };
}

/** For edits that do not overlap. */
export function applied(text: string, edits: readonly TextEdit[]): string {
  let kept = 0;
  const parts = edits
    .toSorted((a, b) => a.start - b.start || a.end - b.end)
    .map((edit) => {
      const part = text.slice(kept, edit.start) + edit.text;
      kept = edit.end;
      return part;
    });
  return parts.join("") + text.slice(kept);
}
