import { createReadStream } from "node:fs";
import { decodeLines, utf16Order } from "../encoding.js";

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

/** A CR at the very end may be half of a CRLF. */
function endOfLastLine(text: string): number {
  return text.lastIndexOf("\n") + 1 || text.slice(0, -1).lastIndexOf("\r") + 1;
}

/** A file's text in chunks of whole lines. Throws EndlessLine for one that is too long. */
export async function* chunksOf(file: string): AsyncGenerator<string> {
  let utf16: InstanceType<typeof TextDecoder> | false | undefined;
  // Other text is held byte for byte until its line is whole, since each line has an encoding of its own.
  const decoded = (held: string): string => (utf16 ? held : decodeLines(Buffer.from(held, "latin1")).text);
  let [rest, line] = ["", 1];
  for await (const bytes of createReadStream(file, { highWaterMark: CHUNK_BYTES })) {
    if (utf16 === undefined) {
      const order = utf16Order(bytes);
      utf16 = order !== undefined && new TextDecoder(order);
    }
    const text = rest + (utf16 ? utf16.decode(bytes, { stream: true }) : bytes.toString("latin1"));
    const end = endOfLastLine(text);
    const lines = text.slice(0, end);
    if (lines) yield decoded(lines);
    line += lines.match(LINE_END)?.length ?? 0;
    rest = text.slice(end);
    if (rest.length > LONGEST_ROW) throw new EndlessLine(line);
  }
  if (rest) yield decoded(rest);
}
