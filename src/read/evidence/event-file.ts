import { stat } from "node:fs/promises";
import type { Span } from "../../model/source.js";
import { lineOf } from "../problems.js";
import { findHeader, readCsv } from "./csv.js";
import { chunksOf, EndlessLine } from "./event-text.js";
import type { EventReader } from "./events.js";
import { readJsonLines } from "./json-lines.js";

const BYTE_ORDER_MARK = /^(?:\ufeff|\xef\xbb\xbf)/;

async function* startingWith(start: string, rest: AsyncIterable<string>): AsyncGenerator<string> {
  yield start;
  yield* rest;
}

async function readRows(file: string, reader: EventReader): Promise<void> {
  const chunks = chunksOf(file);
  try {
    const start: string = (await chunks.next()).value?.replace(BYTE_ORDER_MARK, "") ?? "";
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
    if (start.includes("\0"))
      reader.remarks.error(lineOf(file, 1), "this is binary data, not text", "Export it as CSV.");
    else reader.remarks.error(lineOf(file, 1), "no header names the columns event_id and entity", mend);
  } catch (error) {
    if (!(error instanceof EndlessLine)) throw error;
    reader.remarks.error(lineOf(file, error.line), "this line is over 4 MB long", "Give each event a line of its own.");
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
    if (log.size === before) remarks.leaveOut(span, `${file} holds no events.`);
  } catch (error) {
    if (!(error instanceof Error && "syscall" in error && "code" in error)) throw error;
    remarks.error(
      span,
      `\`${file}\` ${error.code === "ENOENT" ? "does not exist" : `cannot be read (${error.code})`}`,
      mend,
    );
  }
}
