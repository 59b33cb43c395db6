import { wordSet } from "../sql/parse/keywords.js";
import { depthChange, type Token, tokenize } from "../sql/parse/lexer.js";

const CLAUSES = wordSet(
  "select from where group having order limit for values on do returning join left set update delete",
);

/** How well a line may start at this token: lower is better, and undefined is not at all. */
function breakCost(token: Token, previous: Token, depth: number): number | undefined {
  if (token.start === previous.end) return undefined;
  const insidePhrase = ["left", "do", "for", "key", "update", "delete", "distinct", "="].includes(previous.key);
  if (CLAUSES.has(token.key) && !insidePhrase) return depth * 3;
  if (token.key === "and" || token.key === "or") return depth * 3 + 1;
  return previous.key === "," ? depth * 3 + 2 : undefined;
}

/** Breaks a long line of SQL before its clauses, or failing that before AND and after commas. */
export function wrapSql(line: string, width: number, indent: string): string[] {
  if (line.length <= width) return [line];
  const breaks: { offset: number; cost: number }[] = [];
  let depth = 0;
  let previous: Token | undefined;
  for (const token of tokenize(line)) {
    const cost = previous && breakCost(token, previous, depth);
    if (cost !== undefined) breaks.push({ offset: token.start, cost });
    depth += depthChange(token);
    previous = token;
  }
  const lines: string[] = [];
  let start = 0;
  for (let room = width; line.length - start > room; room = width - indent.length) {
    const ahead = breaks.filter(({ offset }) => offset > start);
    const fitting = ahead.filter(({ offset }) => offset - start <= room + 1 && offset - start > room / 4);
    const best = fitting.reduce(
      (a, b) => (b.cost <= a.cost ? b : a),
      fitting[0] ?? ahead[0] ?? { offset: start, cost: 0 },
    );
    if (best.offset === start) break;
    lines.push(line.slice(start, best.offset).trimEnd());
    start = best.offset;
  }
  return [...lines, line.slice(start)].map((text, index) => (index === 0 ? text : indent + text));
}
