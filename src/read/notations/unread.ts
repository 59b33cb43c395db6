import type { Unread } from "../../model/design.js";
import type { Span } from "../../model/source.js";

const QUOTED_LENGTH = 60;

/** A line, row or item that its notation could not read. */
export function unreadPart(
  { span, text }: { readonly span: Span; readonly text: string },
  about: Unread["about"],
  cause: string,
): Unread {
  const line = text.trim().replace(/\s+/g, " ");
  const shown = line.length > QUOTED_LENGTH ? `${line.slice(0, QUOTED_LENGTH - 3)}...` : line;
  return { span, about, reason: `${cause}: ${shown}` };
}
