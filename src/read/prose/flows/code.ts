import type { Passage } from "../../markdown/document.js";
import { addSentences, MAX_LENGTH, SQL_START } from "../language/sentence.js";
import { addArm, type Node, say, transactionOf, unreadLoop } from "../outline.js";

const MAX_DEPTH = 20;

interface CodeLine {
  readonly indent: number;
  readonly passage: Passage;
  text: string;
}

const SQL_CLAUSE = /^(?:FROM|WHERE|SET|AND|VALUES|RETURNING|ORDER BY|LIMIT|FOR UPDATE|ON CONFLICT)\b(?! \S+:)/;

function continues(before: string, text: string): boolean {
  const isOpen = before.split("(").length > before.split(")").length && !before.endsWith("{");
  return before.length < MAX_LENGTH && (isOpen || SQL_CLAUSE.test(text));
}

function linesOf(body: Passage): CodeLine[] {
  const lines: CodeLine[] = [];
  for (const line of body.lines()) {
    const text = line.text
      .replace(/(?:^|\s)(?:\/\/|#|--)\s.*$/, "")
      .replace(/^[\s│├└─|}]*(?:\d+[.)]|[a-z][.)]|[-*→↓]|->)?\s+|^\}\s*/, "")
      .trim();
    const last = lines.at(-1);
    if (last && continues(last.text, text)) last.text += ` ${text}`;
    else if (/\p{L}/u.test(text) && !/^end\s?(?:if|for|while|try)?;?$/i.test(text))
      lines.push({ indent: line.text.search(/\S/), passage: line.trim(), text });
  }
  return lines;
}

const OPENERS =
  /^(?:(?:async |export |public |private )*(?:def|function|func|fn|procedure)\s|try\b|@(?!.*(?:transaction|atomic|lock|retry))|import\s)/i;

function addLine(nodes: Node[], { text: written, passage: { span } }: CodeLine, body: Node[]): void {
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
  } else if (OPENERS.test(text)) nodes.push(...body);
  else if (/^(?:for(?:each)?|while|loop)\b/i.test(text)) nodes.push(unreadLoop(text, span), ...body);
  else if (body.length > 0 && /^(?!begin\b|start\b).*(?:transaction|atomic)/i.test(text))
    nodes.push(...transactionOf(body, span));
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
