import { UNIT_MILLISECONDS } from "../../model/sql.js";
import type { Cursor } from "../../sql/parse/cursor.js";
import { expression } from "../../sql/parse/expression.js";
import { parseDuration } from "../duration.js";

const MEND = "Write a number and its unit, as in `30s`, `10m` or `2 hours`.";

/** How many tokens from here spell `10m`, `1h30m` or `1 hour 30 minutes`. */
function spelledLength(cursor: Cursor): number {
  let length = 0;
  while (cursor.peek(length).kind === "number" && cursor.peek(length + 1).kind === "word") length += 2;
  return length;
}

function writtenDuration(cursor: Cursor): number | undefined {
  if (cursor.at("interval")) {
    const read = expression(cursor);
    const isFixed = read.kind === "interval" && read.amount.kind === "literal";
    return isFixed && read.amount.kind === "literal"
      ? Number(read.amount.value) * UNIT_MILLISECONDS[read.unit]
      : undefined;
  }
  const length = cursor.peek().kind === "string" ? 1 : spelledLength(cursor);
  const text = Array.from({ length }, (_, ahead) => cursor.peek(ahead).value).join("");
  const milliseconds = parseDuration(text);
  if (milliseconds !== undefined) cursor.position += length;
  return milliseconds;
}

/** A fixed length of time, in milliseconds. */
export function duration(cursor: Cursor, mend = MEND): number {
  const milliseconds = writtenDuration(cursor);
  return milliseconds ?? cursor.expected("a duration", mend);
}

/** How long an entry lives. */
export function lifetime(cursor: Cursor): number {
  const milliseconds = duration(cursor);
  return milliseconds > 0 ? milliseconds : cursor.fail("A lifetime must be above zero.", "Use `remove` instead.");
}
