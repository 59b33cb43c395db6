import type { Unread } from "../../model/design.js";
import type { Line } from "./lines.js";

const QUOTED_LENGTH = 60;

/** A text on one line, short enough to quote in a reason. */
export function excerpt(text: string): string {
  const line = text.trim().replace(/\s+/g, " ");
  return line.length > QUOTED_LENGTH ? `${line.slice(0, QUOTED_LENGTH - 3)}...` : line;
}

/** A line, row or item that its notation could not read. */
export function unreadPart({ span, text }: Line, about: Unread["about"], cause: string): Unread {
  return { span, about, reason: `${cause}: ${excerpt(text)}` };
}
