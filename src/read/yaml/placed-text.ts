import type { Span } from "../../model/source.js";

/** Text taken out of a file, perhaps unescaped or indented anew, that still knows where each part of it stood. */
export interface PlacedText {
  readonly text: string;
  spanAt(start: number, end: number): Span;
}

export type Quoting = '"' | "'" | "";

const UNITS: Record<Quoting, RegExp> = {
  '"': /\\(?:x\w{2}|u\w{4}|U\w{8}|[\s\S])|\S/g,
  "'": /''|\S/g,
  "": /\S/g,
};
const BLANK_ESCAPE = /^\\[\snrtvfLP_]$/;

/** What an escape stands for matters only in its length and in whether it is blank. */
function solidLength(unit: string): number {
  if (unit.length <= 2) return BLANK_ESCAPE.test(unit) ? 0 : 1;
  return String.fromCodePoint(Math.min(Number.parseInt(unit.slice(2), 16), 0x10ffff)).trim().length;
}

/** For each unit of `text`, where the next visible one starts in `written` and where the last visible one ended. */
function align(text: string, written: string, quoting: Quoting): { starts: Int32Array; ends: Int32Array } {
  const [starts, ends] = [new Int32Array(text.length + 1), new Int32Array(text.length + 1)];
  let [at, end] = [0, 0];
  for (const { 0: unit, index } of written.matchAll(UNITS[quoting])) {
    for (let left = solidLength(unit); left > 0 && at < text.length; at++) {
      starts[at] = index;
      if (/\S/.test(text.charAt(at))) [end, left] = [index + unit.length, left - 1];
      ends[at + 1] = end;
    }
  }
  return { starts: starts.fill(end, at), ends: ends.fill(end, at + 1) };
}

/** `text` is what `written` says once its white space is changed and its escapes are read. */
export function rewritten(text: string, written: PlacedText, quoting: Quoting = ""): PlacedText {
  if (text === written.text) return written;
  let offsets: ReturnType<typeof align> | undefined;
  return {
    text,
    spanAt(start, end) {
      offsets ??= align(text, written.text, quoting);
      const from = offsets.starts[Math.min(start, text.length)] ?? 0;
      return written.spanAt(from, Math.max(from, offsets.ends[Math.min(end, text.length)] ?? 0));
    },
  };
}

export function slice(whole: PlacedText, start: number, end: number): PlacedText {
  return { text: whole.text.slice(start, end), spanAt: (from, to) => whole.spanAt(start + from, start + to) };
}
