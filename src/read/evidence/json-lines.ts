import { isFields } from "../../model/evidence/values.js";
import { lineOf } from "../problems.js";
import { LINE_END } from "./event-text.js";
import type { EventReader } from "./events.js";
import { BadValue } from "./remarks.js";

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

/** `chunks` hold whole lines. */
export async function readJsonLines(file: string, chunks: AsyncIterable<string>, reader: EventReader): Promise<void> {
  let firstLine = 1;
  for await (const chunk of chunks) {
    const lines = chunk.split(LINE_END);
    lines.forEach((text, index) => {
      const [trimmed, span] = [text.trim(), lineOf(file, firstLine + index)];
      if (trimmed) reader.remarks.attempt(span, () => reader.addObject(parseLine(trimmed), span));
    });
    firstLine += lines.length - 1;
  }
}
