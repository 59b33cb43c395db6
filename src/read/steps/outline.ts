import { depthChange, type Token, tokenize } from "../../sql/parse/lexer.js";
import type { SpanAt } from "../../sql/schema/index.js";

/** One step as it is written: a statement, or a block's header with the steps under it. */
export interface StepItem {
  readonly text: string;
  readonly spanAt: SpanAt;
  readonly children?: readonly StepItem[];
}

interface Line {
  readonly indent: number;
  readonly tokens: Token[];
}

interface Open {
  readonly indent: number;
  readonly items: StepItem[];
}

const TAB = "    ";
const CLAUSE_STARTS = new Set([
  "from",
  "where",
  "and",
  "or",
  "values",
  "returning",
  "on",
  "join",
  "left",
  "inner",
  "order",
  "group",
  "having",
  "limit",
  ")",
]);

function linesOf(text: string): Line[] {
  const lines: Line[] = [];
  for (const token of tokenize(text)) {
    if (token.startsLine) {
      const before = text.slice(text.lastIndexOf("\n", token.start) + 1, token.start);
      lines.push({ indent: (/^\s*/.exec(before)?.[0] ?? "").replaceAll("\t", TAB).length, tokens: [] });
    }
    lines.at(-1)?.tokens.push(token);
  }
  return lines;
}

/** SQL is often written with each clause at the margin. No step starts like these lines, so they cannot be misread. */
function continuesSql(step: Line, { tokens }: Line): boolean {
  const [first = "", second = ""] = tokens.slice(0, 2).map((token) => token.key);
  if (CLAUSE_STARTS.has(first) || (first === "for" && (second === "update" || second === "share"))) return true;
  const opening = step.tokens[0]?.key;
  const lacks = (...words: string[]): boolean => !outerKeys(step.tokens).some((key) => words.includes(key));
  if (opening === "update") return first === "set" && lacks("set");
  if (opening === "insert") return first === "select" && lacks("select", "values", "value", "set");
  const verbs = ["select", "insert", "update", "delete"];
  return (
    opening === "with" &&
    (verbs.includes(first) ? lacks(...verbs) : first === "set" && !lacks("update") && lacks("set"))
  );
}

function outerKeys(tokens: readonly Token[]): string[] {
  let depth = 0;
  return tokens.flatMap((token) => {
    depth += depthChange(token);
    return depth === 0 ? [token.key] : [];
  });
}

/** Joins each statement with the lines that continue it. */
function logicalLines(text: string): Line[] {
  const joined: Line[] = [];
  for (const line of linesOf(text)) {
    const step = joined.at(-1);
    const ended = [":", ";"].includes(step?.tokens.at(-1)?.key ?? ";");
    if (step && !ended && (line.indent > step.indent || (line.indent === step.indent && continuesSql(step, line)))) {
      for (const token of line.tokens) step.tokens.push(token);
    } else joined.push(line);
  }
  return joined;
}

/** Nests steps by their indent. `onRagged` hears of a line that lines up with no step above it. */
export function outline(text: string, spanAt: SpanAt, onRagged: (item: StepItem) => void): StepItem[] {
  const lines = logicalLines(text);
  const top: Open = { indent: lines[0]?.indent ?? 0, items: [] };
  const open = [top];
  for (const [index, { indent, tokens }] of lines.entries()) {
    while (open.length > 1 && indent < (open.at(-1)?.indent ?? 0)) open.pop();
    const start = tokens[0]?.start ?? 0;
    // The rest of the last line comes along, for a comment such as `-- including deleted`.
    const lineEnd = text.indexOf("\n", tokens.at(-1)?.end);
    const children: StepItem[] = [];
    const item: StepItem = {
      text: text.slice(start, lineEnd < 0 ? undefined : lineEnd),
      spanAt: (from, to) => spanAt(start + from, start + to),
      children,
    };
    const level = open.at(-1) ?? top;
    if (indent !== level.indent && (level !== top || indent > top.indent)) onRagged(item);
    level.items.push(item);
    const nextIndent = lines[index + 1]?.indent ?? 0;
    if (tokens.at(-1)?.key === ":" && nextIndent > indent) open.push({ indent: nextIndent, items: children });
  }
  return top.items;
}
