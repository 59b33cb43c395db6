import type { Problem, Span } from "../model/source.js";
import { decode, type Encoding, encode, encodingOf } from "./files/encoding.js";
import { LIMITS } from "./limits.js";
import { INVISIBLE, plainSpacing, straightenQuotes } from "./normalise.js";
import { fileError, limitError, lineOf, tooLargeError } from "./problems.js";

/** Offsets into `Source.text`. */
export interface Range {
  readonly start: number;
  readonly end: number;
}

/** Replaces a range; an empty range inserts. Lines end in `\n`, whatever the file uses. */
export interface TextEdit extends Range {
  readonly text: string;
}

const EXCERPT_LENGTH = 200;

function checkIsText(file: string, text: string): void {
  const sample = text.slice(0, 8192);
  const controls = sample.match(/[^\P{Cc}\t\n\r\f]/gu)?.length ?? 0;
  const nul = text.indexOf("\0");
  if (nul < 0 && controls <= Math.max(32, sample.length / 10)) return;
  const sign =
    nul < 0 ? "it is full of control characters" : `line ${text.slice(0, nul).split("\n").length} has a NUL character`;
  throw fileError(
    file,
    `this is binary data, not text: ${sign}`,
    "Save the design as Markdown, YAML or JSON in UTF-8.",
  );
}

function checkLines(file: string, text: string): void {
  if (text.length > LIMITS.lines && text.split(/\r\n?|\n/, LIMITS.lines + 1).length > LIMITS.lines) {
    throw limitError(lineOf(file, 1), LIMITS.lines, "lines in the file");
  }
}

function inexactnessOf(bytes: Uint8Array, text: string, encoding: Encoding): string | undefined {
  if (encoding === "utf-8" || encode(text, encoding)?.equals(bytes)) return undefined;
  return encoding === "windows-1252"
    ? "the file is partly UTF-8 and partly Windows-1252"
    : "the file is UTF-16 with a character that is broken or cut short";
}

/** How many of the ascending numbers are at most `limit`. */
function countUpTo(numbers: readonly number[], limit: number): number {
  let [low, high] = [0, numbers.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((numbers[middle] ?? 0) <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** One file, decoded. Every span of a design is a range of some source's `text`. */
export class Source {
  readonly encoding: Encoding;
  /** Why its text, encoded again, would not give its bytes. */
  readonly inexactness?: string;
  /**
   * What readers parse. Lines end in `\n`; there is no byte order mark, zero-width or control character; odd
   * spaces are plain spaces, and curly quotes are straight unless they stand inside a string.
   */
  readonly text: string;
  /** The same offsets as `text`, with the spaces and quotes that the author typed. */
  readonly verbatim: string;
  private readonly decoded: string;
  /** For each unit that `text` leaves out, the offset in `text` of what follows it. */
  private readonly dropped: number[] = [];
  private readonly lineStarts: number[] = [0];

  /** Throws an InputError for binary data and for a file past the size limit. */
  constructor(
    readonly file: string,
    content: Uint8Array | string,
  ) {
    if (content.length > LIMITS.fileBytes) throw tooLargeError(file);
    this.encoding = typeof content === "string" ? "utf-8" : encodingOf(content);
    const text = typeof content === "string" ? content : decode(content, this.encoding);
    checkIsText(file, text);
    checkLines(file, text);
    this.decoded = text;
    if (typeof content !== "string") this.inexactness = inexactnessOf(content, text, this.encoding);
    const visible = text.replace(INVISIBLE, (match: string, offset: number) => {
      const at = offset - this.dropped.length;
      for (const _ of match) this.dropped.push(at);
      return "";
    });
    this.verbatim = visible.replaceAll("\r", "\n");
    this.text = straightenQuotes(plainSpacing(this.verbatim));
    for (let at = this.text.indexOf("\n"); at >= 0; at = this.text.indexOf("\n", at + 1)) this.lineStarts.push(at + 1);
  }

  spanAt(start: number, end: number): Span {
    return { file: this.file, line: countUpTo(this.lineStarts, start), start, end };
  }

  /** A line, counted from 1, without its line break. */
  lineRange(line: number): Range {
    const end = (this.lineStarts[line] ?? this.text.length + 1) - 1;
    return { start: this.lineStarts[line - 1] ?? end, end };
  }

  /** The problem, with the line that it stands on; of a very long line, the part around it. */
  withExcerpt(problem: Problem): Problem {
    const line = this.lineRange(problem.span.line);
    const isLong = line.end - line.start > EXCERPT_LENGTH;
    const start = isLong ? Math.max(line.start, problem.span.start - EXCERPT_LENGTH / 4) : line.start;
    return { ...problem, excerpt: this.text.slice(start, Math.min(line.end, start + EXCERPT_LENGTH)) };
  }

  /** The file's whole text after edits that do not overlap, with its own line endings and byte order mark. */
  editedText(edits: readonly TextEdit[]): string {
    const newline = /\r\n|\n|\r/.exec(this.decoded)?.[0] ?? "\n";
    const parts: string[] = [];
    let kept = 0;
    for (const edit of edits.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
      const start = this.decodedOffset(edit.start);
      if (start < kept) throw new Error(`Two edits of ${this.file} overlap at offset ${edit.start}`);
      parts.push(this.decoded.slice(kept, start), edit.text.replaceAll("\n", newline));
      kept = this.decodedOffset(edit.end);
    }
    return parts.join("") + this.decoded.slice(kept);
  }

  /** The file's bytes after the edits, in its own encoding. Every byte outside the edits is unchanged. */
  editedBytes(edits: readonly TextEdit[]): Buffer {
    const bytes = this.inexactness ? undefined : encode(this.editedText(edits), this.encoding);
    if (bytes) return bytes;
    const message = this.inexactness ?? `the change has a character that the file's encoding, ${this.encoding}, lacks`;
    throw fileError(this.file, message, "Save the file as UTF-8 and try again.");
  }

  /** Never between a CR and its LF, nor before a byte order mark. */
  private decodedOffset(offset: number): number {
    const after = offset + countUpTo(this.dropped, offset);
    return this.decoded[after] === "\n" && this.decoded[after - 1] === "\r" ? after - 1 : after;
  }
}
