import { pipeline } from "node:stream/promises";
import { CsvError, parse } from "csv-parse";
import papa from "papaparse";
import type { EventField } from "../../model/evidence/events.js";
import { lineOf } from "../problems.js";
import { LINE_END, LONGEST_ROW } from "./event-text.js";
import { type EventCells, type EventReader, fieldNamed } from "./events.js";

const DELIMITERS = [",", ";", "\t"];
const QUOTING =
  'Put quotes around a cell that holds the delimiter, a quote or a line break, and double each quote in it ("").';

interface Header {
  readonly line: number;
  /** Where its line starts in the text. */
  readonly offset: number;
  readonly delimiter: string;
}

/** The first line that names both required fields. What stands above it is a title. */
export function findHeader(start: string): Header | undefined {
  let line = 0;
  for (const { 0: text, index: offset } of start.matchAll(/[^\r\n]*(?:\r\n|\n|\r|$)/g)) {
    line++;
    const names = text.split(/[,;\t]/).map((cell) => fieldNamed(cell.replaceAll('"', "")));
    if (!names.includes("event_id") || !names.includes("entity")) continue;
    const { delimiter } = papa.parse(start.slice(offset), {
      delimitersToGuess: DELIMITERS,
      preview: 10,
      skipEmptyLines: true,
    }).meta;
    return { line, offset, delimiter };
  }
  return undefined;
}

class Rows {
  private names?: readonly string[];
  private fields: readonly (EventField | undefined)[] = [];

  constructor(
    private readonly file: string,
    /** Where the next row starts, less the empty lines. The parser's own count is of where a row ends. */
    private line: number,
    private readonly reader: EventReader,
  ) {}

  nextLine(emptyLines: number): number {
    return this.line + emptyLines;
  }

  take(cells: readonly string[], emptyLines: number): void {
    const line = this.nextLine(emptyLines);
    this.line++;
    for (const cell of cells)
      if (cell.includes("\n") || cell.includes("\r")) this.line += cell.match(LINE_END)?.length ?? 0;
    if (cells.every((cell) => !cell.trim())) return;
    if (!this.names) this.takeHeader(cells, line);
    // Files that were joined repeat their header.
    else if (!this.names.every((name, index) => name === cells[index]?.trim())) this.takeEvent(cells, line);
  }

  private takeHeader(cells: readonly string[], line: number): void {
    const span = lineOf(this.file, line);
    const names = cells.map((cell) => cell.trim());
    this.names = names.slice(0, names.findLastIndex(Boolean) + 1);
    this.fields = this.names.map((name) => this.reader.fieldFor(name, span));
    const twice = this.fields.find((field, index) => field && this.fields.indexOf(field) < index);
    if (twice) this.reader.remarks.error(span, `two columns are ${twice}`, "Remove or rename one.");
  }

  private takeEvent(cells: readonly string[], line: number): void {
    const span = lineOf(this.file, line);
    const { length } = this.fields;
    if (cells.length < length || cells.some((cell, index) => index >= length && cell.trim())) {
      const mend = cells.length < length ? "Complete the row, or remove it." : QUOTING;
      this.reader.remarks.error(
        span,
        `this row ends after cell ${cells.length}, and the header after cell ${length}`,
        mend,
      );
      return;
    }
    const event: EventCells = {};
    this.fields.forEach((field, index) => {
      if (field) event[field] = cells[index];
    });
    this.reader.add(event, span);
  }
}

/** `chunks` start at the header. */
export async function readCsv(
  file: string,
  chunks: AsyncIterable<string>,
  header: Header,
  reader: EventReader,
): Promise<void> {
  const rows = new Rows(file, header.line, reader);
  const parser = parse({
    delimiter: header.delimiter,
    record_delimiter: ["\r\n", "\n", "\r"],
    relax_column_count: true,
    // The parser makes an Error of each row that is too short, which is slow.
    skip_empty_lines: true,
    ltrim: header.delimiter !== "\t",
    max_record_size: LONGEST_ROW,
    // Rows are taken as they are parsed, so that an error comes with every row before it counted.
    on_record: (cells: string[], { empty_lines }) => {
      rows.take(cells, empty_lines);
      return null;
    },
  });
  try {
    await pipeline(chunks, parser.resume());
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    const open = error.code === "CSV_QUOTE_NOT_CLOSED" || error.code === "CSV_MAX_RECORD_SIZE";
    const message = open ? "this row does not end: a quote is left open" : "this row has a stray quote";
    reader.remarks.error(lineOf(file, rows.nextLine(parser.info.empty_lines)), message, QUOTING);
  }
}
