import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import type { Span } from "../../model/source.js";
import { decode } from "../encoding.js";
import { findHeader, readCsv } from "./csv.js";
import type { EventReader } from "./events.js";
import { readJsonLines } from "./json-lines.js";
import { lineOf } from "./remarks.js";

/** The header must lie within the first chunk. */
const CHUNK_BYTES = 128 * 1024;

/** A chunk may end inside a character, which must not count against UTF-8. */
function encodingOf(start: Buffer): string {
  const { encoding } = decode(start.subarray(0, start.length - (start.length % 2)));
  const wholeLines = start.subarray(0, start.lastIndexOf("\n") + 1);
  return encoding.startsWith("utf-16") ? encoding : decode(wholeLines).encoding.replace(/16.*/, "8");
}

async function* textOf(file: string): AsyncGenerator<string> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  for await (const bytes of createReadStream(file, { highWaterMark: CHUNK_BYTES })) {
    decoder ??= new TextDecoder(encodingOf(bytes));
    yield decoder.decode(bytes, { stream: true });
  }
  yield decoder?.decode() ?? "";
}

async function* startingWith(start: string, rest: AsyncIterable<string>): AsyncGenerator<string> {
  yield start;
  yield* rest;
}

async function readRows(file: string, reader: EventReader): Promise<void> {
  const chunks = textOf(file);
  try {
    const start: string = (await chunks.next()).value ?? "";
    const header = /^\s*\{\s*"/.test(start) ? undefined : findHeader(start);
    if (header) return await readCsv(file, startingWith(start.slice(header.offset), chunks), header, reader);
    if (/^\s*\[/.test(start)) {
      return reader.remarks.error(
        lineOf(file, 1),
        "this is a JSON list, not JSON Lines",
        "Convert it: jq -c '.[]' FILE",
      );
    }
    if (/^\s*(?:\{|$)/.test(start) || /\.(?:jsonl|ndjson)$/i.test(file)) {
      return await readJsonLines(file, startingWith(start, chunks), reader);
    }
    const mend = "Use JSON Lines, or CSV with a header that names both, separated by commas, semicolons or tabs.";
    reader.remarks.error(lineOf(file, 1), "no header names the columns event_id and entity", mend);
  } finally {
    await chunks.return(undefined);
  }
}

/** Streams a file of JSON Lines or CSV, told apart by content. `span` is where the evidence names it. */
export async function readEventFile(file: string, span: Span, reader: EventReader): Promise<void> {
  const { remarks, log } = reader;
  const mend = "Name a file of JSON Lines or CSV, by its path from the evidence file.";
  try {
    if (!(await stat(file)).isFile()) return remarks.error(span, `\`${file}\` is not a file`, mend);
    const before = log.size;
    await readRows(file, reader);
    if (log.size === before) remarks.warn(span, `${file} holds no events.`);
  } catch (error) {
    if (!(error instanceof Error && "syscall" in error && "code" in error)) throw error;
    remarks.error(
      span,
      `\`${file}\` ${error.code === "ENOENT" ? "does not exist" : `cannot be read (${error.code})`}`,
      mend,
    );
  }
}
