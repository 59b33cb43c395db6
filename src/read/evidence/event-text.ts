import { createReadStream } from "node:fs";
import { decode, type Encoding, encode, encodingOf } from "../files/encoding.js";

/** Longer than any row. It stops a file without line ends, or with an open quote, from filling the memory. */
export const LONGEST_ROW = 4 * 1024 * 1024;

export const LINE_END = /\r\n|\n|\r/g;

/** The header must lie within the first chunk. */
const CHUNK_BYTES = 128 * 1024;

export class EndlessLine extends Error {
  constructor(readonly line: number) {
    super();
  }
}

/** Where the last such character ends, or 0. In UTF-16 its two bytes may also be the halves of two others. */
function endOfLast(character: string, bytes: Buffer, encoding: Encoding): number {
  const mark = encode(character, encoding) ?? Buffer.from(character);
  let at = bytes.lastIndexOf(mark);
  while (at > 0 && at % mark.length > 0) at = bytes.lastIndexOf(mark, at - 1);
  return at < 0 ? 0 : at + mark.length;
}

/** A file's text in chunks of whole lines. Throws EndlessLine for one that is too long. */
export async function* chunksOf(file: string): AsyncGenerator<string> {
  let encoding: Encoding | undefined;
  let [rest, line] = [Buffer.alloc(0), 1];
  for await (const chunk of createReadStream(file, { highWaterMark: CHUNK_BYTES })) {
    encoding ??= encodingOf(chunk);
    const bytes = Buffer.concat([rest, chunk]);
    // A CR at the very end may be half of a CRLF.
    const end = endOfLast("\n", bytes, encoding) || endOfLast("\r", bytes.subarray(0, -1), encoding);
    const lines = decode(bytes.subarray(0, end), encoding);
    if (lines) yield lines;
    line += lines.match(LINE_END)?.length ?? 0;
    rest = bytes.subarray(end);
    if (rest.length > LONGEST_ROW) throw new EndlessLine(line);
  }
  if (rest.length > 0) yield decode(rest, encoding);
}
