/** Fences of pseudo-code and of SQL, to an outline. */
import { depthChange, tokenize } from "../../../sql/parse/lexer.js";
import type { Passage } from "../../markdown/document.js";
import type { Line } from "../../notations/blocks.js";
import type { Range } from "../../source.js";
import { addArm, type OutlineNode, REPEATED, say, transactionOf } from "../language/outline.js";
import { addSentences, MAX_LENGTH, SQL_START } from "../language/sentence.js";

const MAX_DEPTH = 20;
const SQL_CLAUSE = /^(?:FROM|WHERE|SET|AND|VALUES|RETURNING|ORDER BY|LIMIT|FOR UPDATE|ON CONFLICT)\b(?! \S+:)/;

function linesOf(body: Passage): (Line & { readonly indent: number })[] {
  const lines: { indent: number; span: Line["span"]; text: string }[] = [];
  for (const line of body.lines()) {
    const text = line.text.replace(/(?:^|\s)(?:\/\/|#|--)\s.*$|^[\s}]*(?:\d+[.)]\s|[-*]\s)?/g, "").trim();
    const last = lines.at(-1);
    if (last && last.text.length < MAX_LENGTH && SQL_CLAUSE.test(text)) last.text += ` ${text}`;
    else if (/\p{L}/u.test(text) && !/^end\s?(?:if|for|while)?;?$/i.test(text))
      lines.push({ indent: line.text.search(/\S/), span: line.trim().span, text });
  }
  return lines;
}

function addLine(nodes: OutlineNode[], { text: written, span }: Line, body: OutlineNode[]): void {
  const text = written.replace(/\s*(?:\{|:|\bthen|;)$/i, "");
  const [, word, condition] = (body.length > 0 && /^(else\s?if|elif|if|else)\b\s*(.*)$/i.exec(text)) || [];
  if (word?.toLowerCase() === "if") nodes.push({ kind: "branch", arms: [{ condition, span, body }] });
  else if (word) addArm(nodes, { condition: condition || undefined, span, body });
  else if (/^(?:async |export )*(?:def|function|func|procedure)\s/i.test(text)) nodes.push(...body);
  else if (/^(?:for(?:each)?|while|loop)\b/i.test(text)) nodes.push(say(text, span, REPEATED), ...body);
  else if (body.length > 0 && /^(?!begin\b|start\b).*(?:transaction|atomic)/i.test(text))
    nodes.push(...transactionOf(body, span));
  else if (SQL_START.test(text) && !/^if\b/i.test(text)) nodes.push(say(text, span), ...body);
  else addSentences(nodes, say(text, span), body);
}

/** Pseudo-code, nested by its indent. */
export function codeNodes(body: Passage): OutlineNode[] {
  const lines = linesOf(body).reverse();
  const block = (outer: number, depth: number): OutlineNode[] => {
    const nodes: OutlineNode[] = [];
    for (let line = lines.at(-1); line && line.indent > outer; line = lines.at(-1)) {
      lines.pop();
      addLine(nodes, line, depth < MAX_DEPTH ? block(line.indent, depth + 1) : []);
    }
    return nodes;
  };
  return block(-1, 0);
}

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
export function sqlNodes(body: Passage): OutlineNode[] {
  const ranges = statementRanges(body);
  const nodes: OutlineNode[] = [];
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
