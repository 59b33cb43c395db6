/** The comments that belong to a step, and so go where it goes. */
import type { Range } from "../../../read/source.js";
import { tokenize } from "../../../sql/parse/lexer.js";
import { DELETED_MARK } from "../../steps.js";
import { indentAt, lineEnd, lineStart } from "../text.js";

const COMMENT_LINE = /^[ \t>]*(#|--)/;

/** The comment lines straight above a step, as far up as they share its margin. */
export function commentsAbove(text: string, { start }: Range): { readonly start: number; readonly lines: string[] } {
  const margin = indentAt(text, start);
  const lines: string[] = [];
  let top = lineStart(text, start);
  while (top > 0) {
    const line = text.slice(lineStart(text, top - 1), top - 1);
    if (!COMMENT_LINE.test(line) || indentAt(text, top - 1) !== margin) break;
    lines.unshift(line.slice(margin.length));
    top = lineStart(text, top - 1);
  }
  return { start: top, lines };
}

/** The comment after a step on its last line, with the space before it. */
export function commentAfter(text: string, { end }: Range): string {
  const [comment = ""] = /\s+(#|--).*/.exec(text.slice(end, lineEnd(text, end))) ?? [];
  return comment.trim() === DELETED_MARK.trim() ? "" : comment;
}

/** The comments between the words of a statement. */
export function commentsWithin(written: string): string[] {
  const tokens = tokenize(written);
  return tokens
    .flatMap(({ end }, at) => written.slice(end, tokens[at + 1]?.start ?? end).match(/--.*|\/\*.*?\*\//g) ?? [])
    .map((comment) => comment.replace(/^\/\*(.*?) ?\*\/$/, "--$1"));
}
