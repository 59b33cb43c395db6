import { depthChange, tokenize } from "../../../sql/lexer.js";
import type { Passage } from "../../markdown/document.js";
import type { Range } from "../../source.js";
import { addSentences } from "../language/sentence.js";
import { type Node, say } from "../outline.js";

const STATEMENT_START = /^(?:select|insert|update|delete|begin|start|commit|rollback|with)$/;

const REMARK = /--\s*(?:\d+[.)]\s*)?(?:app(?:lication)?:\s*)?((?:if|check|verify|ensure)\s.*)/i;

/** Drafts leave out semicolons, so a line that starts like a statement starts one. */
function statementRanges(body: Passage): Range[] {
  const ranges: { start: number; end: number }[] = [];
  let depth = 0;
  let opener = "";
  for (const token of tokenize(body.text)) {
    const continues = (opener === "with" || (opener === "insert" && token.key === "select")) && token.key !== "commit";
    const last = ranges.at(-1);
    if (token.key === ";") [opener, depth] = ["", 0];
    else if (!last || !opener || (token.startsLine && depth === 0 && STATEMENT_START.test(token.key) && !continues)) {
      opener = token.key || "?";
      ranges.push({ start: token.start, end: token.end });
    } else last.end = token.end;
    depth += depthChange(token);
  }
  return ranges;
}

/** The statements of a `sql` fence, and the comments between them that say what the application does. */
export function sqlNodes(body: Passage): Node[] {
  const ranges = statementRanges(body);
  const nodes: Node[] = [];
  for (const [index, { start, end }] of ranges.entries()) {
    const statement = body.slice(start, end);
    nodes.push(say(statement.text.replace(/--[^\n]*/g, "").replace(/\s+/g, " "), statement.span));
    for (const line of body.slice(end, ranges[index + 1]?.start).lines()) {
      const remark = REMARK.exec(line.text)?.[1];
      const isTitle =
        /^(?:check|verify|ensure)/i.test(remark ?? "") &&
        /^select/i.test(body.text.slice(ranges[index + 1]?.start ?? body.text.length));
      if (remark && !isTitle) addSentences(nodes, say(remark, line.trim().span));
    }
  }
  return nodes;
}
