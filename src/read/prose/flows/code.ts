import { tokenize } from "../../../sql/lexer.js";
import type { Passage } from "../../markdown/document.js";
import { addSentences, SQL_START } from "../language/sentence.js";
import { addArm, type Node, say } from "../outline.js";

const STATEMENT_START = /^(?:select|insert|update|delete|begin|start|commit|rollback|with)$/;
const MAX_DEPTH = 20;

/** The statements of a `sql` fence, and the comments between them that say what the application does. */
export function sqlNodes(body: Passage): Node[] {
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
    depth += token.key === "(" ? 1 : token.key === ")" ? -1 : 0;
  }
  const nodes: Node[] = [];
  for (const [index, { start, end }] of ranges.entries()) {
    const statement = body.slice(start, end);
    nodes.push(say(statement.text.replace(/--[^\n]*/g, "").replace(/\s+/g, " "), statement.span));
    for (const line of body.slice(end, ranges[index + 1]?.start).lines()) {
      const remark = /--\s*(?:\d+[.)]\s*)?(?:app(?:lication)?:\s*)?((?:if|check|verify|ensure)\s.*)/i.exec(
        line.text,
      )?.[1];
      const isTitle =
        /^(?:check|verify|ensure)/i.test(remark ?? "") &&
        /^select/i.test(body.text.slice(ranges[index + 1]?.start ?? body.text.length));
      if (remark && !isTitle) addSentences(nodes, say(remark, line.trim().span));
    }
  }
  return nodes;
}

interface Line {
  readonly indent: number;
  readonly passage: Passage;
  text: string;
}

function linesOf(body: Passage): Line[] {
  const lines: Line[] = [];
  for (const line of body.lines()) {
    const text = line.text
      .replace(/(?:^|\s)(?:\/\/|#|--)\s.*$/, "")
      .replace(/^[\s│├└─|}]*(?:\d+[.)]|[a-z][.)]|[-*→↓]|->)?\s+|^\}\s*/, "")
      .trim();
    const last = lines.at(-1);
    const isOpen =
      last !== undefined && last.text.split("(").length > last.text.split(")").length && !/[{]$/.test(last.text);
    if (
      last &&
      last.text.length < 2000 &&
      (isOpen || /^(?:FROM|WHERE|SET|AND|VALUES|RETURNING|ORDER BY|LIMIT|FOR UPDATE|ON CONFLICT)\b(?! \S+:)/.test(text))
    )
      last.text += ` ${text}`;
    else if (/\p{L}/u.test(text) && !/^end\s?(?:if|for|while|try)?;?$/i.test(text))
      lines.push({ indent: line.text.search(/\S/), passage: line.trim(), text });
  }
  return lines;
}

const OPENERS =
  /^(?:(?:async |export |public |private )*(?:def|function|func|fn|procedure)\s|try\b|finally\b|for(?:each)?\b|while\b|loop\b|@|import\s)/i;

function addLine(nodes: Node[], { text: written, passage: { span } }: Line, body: Node[]): void {
  const text = written.replace(/\s*(?:\{|:|\bthen|;)$/i, "");
  const [, keyword = "", rest = ""] = /^(else\s?if|elif|if|else|except|catch)\b\s*(.*)$/i.exec(text) ?? [];
  const word = keyword.toLowerCase();
  const inline = /^(?:\((.*?)\)\s+|(.*?):\s+)((?:return|throw|raise)\b.*)$/i.exec(rest);
  if (inline) addSentences(body, say(inline[3] ?? "", span));
  const condition = inline ? (inline[1] ?? inline[2]) : rest;
  if (word && body.length > 0) {
    if (word === "if" || word === "except" || word === "catch")
      nodes.push({ kind: "branch", arms: [{ condition: word === "if" ? condition : "it fails", span, body }] });
    else addArm(nodes, { condition: condition || undefined, span, body });
  } else if (
    body.length > 0 &&
    /transaction|atomic/i.test(text) &&
    !/^(?:begin|start)\b/i.test(text) &&
    !OPENERS.test(text)
  ) {
    nodes.push(say("begin transaction", span), ...body, say("commit", span));
  } else if (OPENERS.test(text)) nodes.push(...body);
  else if (SQL_START.test(text) && !word)
    nodes.push(say(text.replace(/^.*?["'`](?=[A-Z]{6}\s)(.*?)["`].*$/, "$1"), span), ...body);
  else addSentences(nodes, say(text, span), body);
}

/** Pseudo-code, nested by its indent. */
export function codeNodes(body: Passage): Node[] {
  const lines = linesOf(body).reverse();
  const block = (outer: number, depth: number): Node[] => {
    const nodes: Node[] = [];
    for (let line = lines.at(-1); line && line.indent > outer; line = lines.at(-1)) {
      lines.pop();
      addLine(nodes, line, depth < MAX_DEPTH ? block(line.indent, depth + 1) : []);
    }
    return nodes;
  };
  return block(-1, 0);
}
