/** Turns places in a reading into the places in the document that they cite. */

import type { Citation } from "../../model/reading.js";
import type { Span } from "../../model/source.js";
import type { Range, Source } from "../source.js";
import type { WrittenCitation } from "./citations.js";
import type { OpenReading } from "./open.js";
import type { ReadingPart } from "./parts.js";
import { quotedLine } from "./quotes.js";

function isSpan(value: object): value is Span {
  return "file" in value && "line" in value && "start" in value && "end" in value;
}

/** A copy of plain data with each span changed. What holds no changed span keeps its identity. */
export function mapSpans<T>(data: T, change: (span: Span) => Span): T {
  const copies = new Map<object, unknown>();
  const copyOf = (value: unknown): unknown => {
    if (typeof value !== "object" || value === null) return value;
    if (!copies.has(value)) copies.set(value, isSpan(value) ? change(value) : rebuilt(value));
    return copies.get(value);
  };
  const rebuilt = (value: object): unknown => {
    const entries = Object.entries(value).map(([key, old]) => ({ key, old, copy: copyOf(old) }));
    if (entries.every(({ old, copy }) => old === copy)) return value;
    if (Array.isArray(value)) return entries.map(({ copy }) => copy);
    return Object.fromEntries(entries.map(({ key, copy }) => [key, copy]));
  };
  return copyOf(data) as T;
}

export function spansIn(data: unknown): Span[] {
  const spans: Span[] = [];
  mapSpans(data, (span) => {
    spans.push(span);
    return span;
  });
  return spans;
}

export function hasOffset({ start, end }: Range, offset: number): boolean {
  return start <= offset && offset <= end;
}

/** A step's own mark; else that of the step before it; else the `lines` of the nearest mapping around it. */
function citationAt({ citations }: ReadingPart, { start, end }: Range): WrittenCitation | undefined {
  const around = citations.filter(({ isMark, scope }) => !isMark && hasOffset(scope, start));
  const nearest = around.find(({ scope }) => around.every((other) => other.scope.start <= scope.start));
  const marks = citations.filter(({ isMark, scope }) => isMark && scope.start >= (nearest?.scope.start ?? 0));
  const own = marks.find(({ scope }) => scope.start < end && start < scope.end);
  const before = marks.findLast(({ scope }) => scope.end <= start);
  return own ?? marks.find(({ scope }) => scope === before?.scope) ?? nearest ?? citations[0];
}

/** A state or a transition has no `lines` of its own, so it is looked for among the lines that its table cites. */
function lineNaming(written: string, { citations }: ReadingPart, documents: readonly Source[]): Citation | undefined {
  const words = /[:\n]/.test(written) ? [] : (written.match(/[\p{L}\p{N}_]+/gu) ?? []);
  if (words.length === 0 || words.length > 2) return undefined;
  const pattern = new RegExp(words.map((word) => `(?<![\\p{L}\\p{N}_])${word}(?![\\p{L}\\p{N}_])`).join(".*"), "u");
  for (const { file, first, last } of citations) {
    const source = documents.find((each) => each.file === file);
    const text = source?.text.slice(source.lineRange(first).start, source.lineRange(last).end) ?? "";
    const at = text.split("\n").findIndex((line) => pattern.test(line));
    if (at >= 0) return { file, first: first + at, last: first + at };
  }
  return undefined;
}

export function lineIn(documents: readonly Source[], file: string, line: number): string {
  const source = documents.find((each) => each.file === file);
  return source?.text.slice(source.lineRange(line).start, source.lineRange(line).end).trim() ?? "";
}

/** The further places that a step's mark cites, as in `-- L31, L12`. `span` is one that `citing` gave. */
export function alsoCitedAt({ parts }: OpenReading, span: Span): Citation[] {
  const marks = parts.flatMap(({ citations }) => citations).filter(({ isMark }) => isMark);
  const [first, ...others] = marks.filter(({ scope }) => scope.start < span.end && span.start < scope.end);
  return first?.file === span.file && first.first === span.line
    ? others.filter(({ scope }) => scope === first.scope)
    : [];
}

/** Gives the span's file and line in the document. Its offsets stay those of the reading, where it is edited. */
export function citing({ parts, source, documents }: OpenReading): (span: Span) => Span {
  return (span) => {
    if (span.file !== source.file) return span;
    const part = parts.find((each) => hasOffset(each.span, span.start));
    const isInTable = part?.section === "entities" && span.start > part.span.start;
    const named = isInTable ? lineNaming(source.text.slice(span.start, span.end), part, documents) : undefined;
    const cited = named ?? (part && (quotedLine(part, documents) ?? citationAt(part, span)));
    const { file = documents[0].file, first = 1 } = cited ?? {};
    return { ...span, file, line: first };
  };
}
