import { wordSet } from "../parse/keywords.js";
import { depthChange, type Token } from "../parse/lexer.js";

const OBJECTS =
  wordSet(`table index unique type or view materialized trigger function procedure extension schema sequence
  database domain policy temporary temp unlogged`);
const DML = wordSet("select insert update delete");

function startsStatement(tokens: readonly Token[], index: number, current: readonly Token[]): boolean {
  const token = tokens[index];
  if (!token?.startsLine) return false;
  const following = tokens[index + 1]?.key ?? "";
  if (token.key === "create") return OBJECTS.has(following);
  if (token.key === "alter" || token.key === "drop") return following === "table";
  if (token.key === "comment") return following === "on";
  const afterTable = current[0]?.key === "create" && ["table", "index", "unique"].includes(current[1]?.key ?? "");
  return DML.has(token.key) && afterTable && current.at(-1)?.key === ")";
}

const ROUTINES = wordSet("trigger function procedure event");

/** How a token changes the depth of the blocks in a routine, whose semicolons do not end it. */
function blockChange(tokens: readonly Token[], index: number): number {
  const [before, key, after] = [-1, 0, 1].map((offset) => tokens[index + offset]?.key ?? "");
  if (before === "." || before === "end") return 0;
  if (key === "end") return ["loop", "while", "repeat"].includes(after ?? "") ? 0 : -1;
  const startsStep = [";", "then", "else", "begin", "row", "do", "loop", "repeat"].includes(before ?? "");
  if (key !== "if") return Number(key === "begin" || key === "case");
  // `THEN IF(a, b, c)` is the function.
  const rest = tokens.slice(index, index + 500).find((each) => ["then", ";", "end", "when", "else"].includes(each.key));
  return Number(startsStep && (after !== "(" || rest?.key === "then"));
}

/** Statements end at a semicolon, or where the next one plainly begins. */
export function splitStatements(tokens: readonly Token[]): Token[][] {
  const statements: Token[][] = [];
  let current: Token[] = [];
  let [depth, isRoutine] = [0, false];
  for (const [index, token] of tokens.entries()) {
    const ends = token.key === ";" && depth <= 0;
    if (ends || (depth <= 0 && startsStatement(tokens, index, current))) {
      statements.push(current);
      [current, depth, isRoutine] = [[], 0, false];
    }
    if (!ends) current.push(token);
    isRoutine ||=
      current[0]?.key === "create" &&
      ROUTINES.has(token.key) &&
      !current.slice(0, 3).some(({ key }) => key === "table");
    if (isRoutine) depth += blockChange(tokens, index);
  }
  return [...statements, current].filter((statement) => statement.length > 0);
}

/**
 * The items between commas, up to the bracket that closes the list. Where brackets do not balance, a comma at the end
 * of a line also ends an item, so that one unclosed bracket does not take the rest with it.
 */
export function splitItems(tokens: readonly Token[], closed: boolean): Token[][] {
  const unbalanced = tokens.reduce((depth, token) => depth + depthChange(token), closed ? 1 : 0) !== 0;
  const items: Token[][] = [[]];
  let depth = 0;
  for (const [index, token] of tokens.entries()) {
    const endsLine = tokens[index + 1]?.startsLine ?? true;
    const closesList = token.key === ")" && (unbalanced ? token.startsLine && endsLine : depth === 0);
    if (closesList) break;
    depth = Math.max(0, depth + depthChange(token));
    if (token.key === "," && (depth === 0 || (unbalanced && endsLine))) {
      items.push([]);
      depth = 0;
    } else items.at(-1)?.push(token);
  }
  return items.filter((item) => item.length > 0);
}
