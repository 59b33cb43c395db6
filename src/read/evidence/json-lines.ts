import { isFields } from "../../model/evidence/values.js";
import type { EventReader } from "./events.js";
import { BadValue, lineOf } from "./remarks.js";

/** Longer than any row. It stops a file without line ends, or with an open quote, from filling the memory. */
export const LONGEST_ROW = 4 * 1024 * 1024;

const ONE_A_LINE = "Write each event as one JSON object on one line; `jq -c '.[]'` makes that of a JSON list.";
/** A whole string, or a number with too many digits for JSON.parse to keep. */
const STRING_OR_LONG_NUMBER = /"(?:[^"\\]+|\\.)*"|(?<![\d.eE+-])(\d{16,})(?![\d.eE])/g;

function parseLine(text: string): Readonly<Record<string, unknown>> {
  let event: unknown;
  try {
    event = JSON.parse(text);
    // Rounded, two 64-bit ids would look like one event applied twice.
    if (/:\s*\d{16}/.test(text)) {
      event = JSON.parse(text.replace(STRING_OR_LONG_NUMBER, (match, digits) => (digits ? `"${digits}"` : match)));
    }
  } catch {
    throw new BadValue("this line is not valid JSON", ONE_A_LINE);
  }
  if (isFields(event)) return event;
  throw new BadValue("this line is not a JSON object", ONE_A_LINE);
}

export async function readJsonLines(file: string, chunks: AsyncIterable<string>, reader: EventReader): Promise<void> {
  let line = 0;
  let rest = "";
  const readLine = (text: string): void => {
    const span = lineOf(file, ++line);
    const trimmed = text.trim();
    if (trimmed) reader.remarks.attempt(span, () => reader.addObject(parseLine(trimmed), span));
  };
  for await (const chunk of chunks) {
    const lines = chunk.split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? "";
    lines.forEach(readLine);
    if (rest.length > LONGEST_ROW)
      return reader.remarks.error(lineOf(file, line + 1), "this line is over 4 MB long", ONE_A_LINE);
  }
  readLine(rest);
}
