import { argumentOf } from "../../model/redis/arguments.js";
import type { Expr } from "../../model/sql.js";
import { literal, variable } from "../../sql/build.js";
import { SqlError } from "../../sql/error.js";
import { Cursor } from "../../sql/parse/cursor.js";
import { expression } from "../../sql/parse/expression.js";
import { isPlainName, tokenize } from "../../sql/parse/lexer.js";
import { mapExpr } from "../../sql/walk.js";
import { withItemFields } from "../steps/control.js";

/** The arguments of a command: words, quoted text, and `{names}` inside either. */

interface Word {
  readonly arg: Expr;
  readonly start: number;
}

/** A hole holds a name or an expression. JSON's braces, which hold a quoted name and a colon, are text. */
const HOLE = String.raw`\$?\{(?!\s*\\?["'][^"']*["']\s*:)(?:[^{}'\n]|'[^'\n]*')+\}`;
const WORD = new RegExp(
  String.raw`(?<remark>(?:--|//|#)(?:[ \t].*|$))|"(?<double>(?:[^"\\\n]|\\.)*)"|'(?<single>(?:[^'\n]|'')*)'|(?:${HOLE}|\S)+`,
  "gm",
);

function holeAt(text: string, start: number): Expr {
  const tokens = tokenize(text);
  const owners = tokens.flatMap(({ value }, at) => (tokens[at + 1]?.key === "." ? value : []));
  const cursor = new Cursor(text, withItemFields(tokens, owners));
  cursor.outsideSql = true;
  try {
    // A name alone is a name, even one that SQL keeps for itself, such as `order`.
    if (isPlainName(text.trim()) && !/^(?:null|true|false)$/i.test(text.trim())) return variable(text.trim());
    const read = expression(cursor);
    cursor.finish("Between braces, write a name or an expression.");
    return mapExpr(read, (part) => (part.kind === "variable" ? variable(part.name) : part));
  } catch (error) {
    throw error instanceof SqlError ? new SqlError(error.kind, error.message, error.mend, start) : error;
  }
}

function templateOf(text: string, start: number): Expr {
  const pieces = text.split(new RegExp(`(${HOLE})`));
  return argumentOf(
    pieces.map((piece, at) => (at % 2 ? holeAt(piece.slice(piece.indexOf("{") + 1, -1), start) : literal(piece))),
  );
}

function unquotedWord(text: string, start: number): Expr {
  if (/^["']/.test(text)) throw new SqlError("syntax", "This quote is never closed.", "Close the quote.", start);
  if (/[{}]/.test(text.replace(new RegExp(HOLE, "g"), ""))) {
    const mend = "Write a variable as `{name}`, and put other text that has braces in quotes.";
    throw new SqlError("syntax", "This brace has no partner, or nothing in it.", mend, start);
  }
  if (/^:[\p{L}_][\p{L}\p{N}_.]*$/u.test(text) || /^\w+\(\)$/.test(text)) return holeAt(text, start);
  return templateOf(text, start);
}

/** `offset` is where the text stands in its step. */
export function wordsIn(text: string, offset: number): Word[] {
  return [...text.matchAll(WORD)].flatMap(({ 0: written, index, groups: { remark, double, single } = {} }) => {
    if (remark !== undefined) return [];
    const start = offset + index;
    const quoted = double?.replace(/\\(.)/g, "$1") ?? single?.replaceAll("''", "'");
    return { start, arg: quoted === undefined ? unquotedWord(written, start) : templateOf(quoted, start) };
  });
}
