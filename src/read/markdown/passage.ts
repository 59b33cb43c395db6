import type { Span } from "../../model/source.js";
import type { Range, Source } from "../source.js";

/** Text taken from a file, perhaps with parts left out, in which every character still knows where it stands. */
export class Passage {
  /** `origins` has the offset in the source of each character, and one more for the end. */
  private constructor(
    readonly source: Source,
    readonly text: string,
    private readonly origins: Int32Array,
  ) {}

  static of(source: Source): Passage {
    const origins = new Int32Array(source.text.length + 1);
    for (let at = 0; at < origins.length; at++) origins[at] = at;
    return new Passage(source, source.text, origins);
  }

  get span(): Span {
    return this.spanAt(0, this.text.length);
  }

  /** Where a range of `text` stands in the file. */
  spanAt(start: number, end: number): Span {
    const origin = (at: number): number => this.origins[Math.max(0, Math.min(at, this.text.length))] ?? 0;
    const last = Math.min(end, this.text.length) - 1;
    return this.source.spanAt(origin(start), last < start ? origin(start) : origin(last) + 1);
  }

  slice(start: number, end = this.text.length): Passage {
    const to = Math.min(end, this.text.length);
    const from = Math.min(start, to);
    return new Passage(this.source, this.text.slice(from, to), this.origins.subarray(from, to + 1));
  }

  trim(): Passage {
    return this.slice(this.text.length - this.text.trimStart().length, this.text.trimEnd().length);
  }

  /** The given ascending ranges, joined. */
  keep(ranges: readonly Range[]): Passage {
    const text = ranges.map(({ start, end }) => this.text.slice(start, end)).join("");
    const origins = new Int32Array(text.length + 1);
    let at = 0;
    for (const { start, end } of ranges) {
      const part = this.origins.subarray(start, Math.min(end, this.text.length) + 1);
      origins.set(part, at);
      at += Math.max(0, part.length - 1);
    }
    return new Passage(this.source, text, origins);
  }

  /** The same place with other text of the same length. */
  rewritten(text: string): Passage {
    return new Passage(this.source, text, this.origins);
  }

  /** Every match of a global pattern turned into spaces, line breaks apart. */
  blank(pattern: RegExp): Passage {
    return this.rewritten(this.text.replace(pattern, blanked));
  }

  /** The parts between the matches of a global pattern. */
  split(separator: RegExp): Passage[] {
    const parts: Passage[] = [];
    let start = 0;
    for (const match of this.text.matchAll(separator)) {
      parts.push(this.slice(start, match.index));
      start = match.index + match[0].length;
    }
    return [...parts, this.slice(start)];
  }

  lines(): Passage[] {
    return this.split(/\n/g);
  }
}

/** Spaces of the same length, with the same line breaks. */
export function blanked(text: string): string {
  return text.replace(/[^\n]/g, " ");
}
