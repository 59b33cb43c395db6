import type { Span } from "../../model/source.js";

/** Text taken out of a file, perhaps unescaped or indented anew, that still knows where each part of it stood. */
export interface Passage {
  readonly text: string;
  spanAt(start: number, end: number): Span;
}

export type Quoting = '"' | "'" | "";

const UNITS: Record<Quoting, RegExp> = {
  '"': /\\(?:x[\da-f]{2}|u[\da-f]{4}|[\s\S])|\S/gi,
  "'": /''|\S/g,
  "": /\S/g,
};
const LONG_ESCAPE = /\\U([\da-fA-F]{8})/y;
const BLANK_ESCAPE = /^\\[\snrtvfLP_]$/;

/** What an escape stands for matters only in its length and in whether it is blank. */
function solidLength(unit: string): number {
  if (unit.length <= 2) return BLANK_ESCAPE.test(unit) ? 0 : 1;
  return String.fromCodePoint(Math.min(Number.parseInt(unit.slice(2), 16), 0x10ffff)).trim().length;
}

/** For each unit of `text`, where the next visible one starts in `written` and where the last visible one ended. */
function align(text: string, written: string, quoting: Quoting): { starts: Int32Array; ends: Int32Array } {
  const [starts, ends] = [new Int32Array(text.length + 1), new Int32Array(text.length + 1)];
  const units = new RegExp(UNITS[quoting]);
  let [at, end] = [0, 0];
  for (let match = units.exec(written); match; match = units.exec(written)) {
    LONG_ESCAPE.lastIndex = match.index;
    const unit = (match[0] === "\\U" && LONG_ESCAPE.exec(written)?.[0]) || match[0];
    units.lastIndex = match.index + unit.length;
    for (let left = solidLength(unit); left > 0 && at < text.length; at++) {
      starts[at] = match.index;
      if (/\S/.test(text.charAt(at))) [end, left] = [units.lastIndex, left - 1];
      ends[at + 1] = end;
    }
  }
  return { starts: starts.fill(end, at), ends: ends.fill(end, at + 1) };
}

/** `text` is what `written` says once its white space is changed and its escapes are read. */
export function rewritten(text: string, written: Passage, quoting: Quoting = ""): Passage {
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

export function slice(whole: Passage, start: number, end: number): Passage {
  return { text: whole.text.slice(start, end), spanAt: (from, to) => whole.spanAt(start + from, start + to) };
}
