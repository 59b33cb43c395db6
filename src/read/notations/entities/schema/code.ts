/** What Prisma, DBML and Drizzle share: declarations in braces, and the SQL in their checks and keys. */
import type { Unread } from "../../../../model/design.js";
import type { Reference } from "../../../../model/entity.js";
import type { Span } from "../../../../model/source.js";
import type { Expr } from "../../../../model/sql.js";
import { withoutTextCasts } from "../../../../sql/columns.js";
import { attempt, parseExpression, SqlError } from "../../../../sql/parse/index.js";
import type { Passage } from "../../../markdown/document.js";
import { blanked } from "../../../markdown/passage.js";
import { type Line, unreadPart } from "../../blocks.js";
import { deletePolicyOf } from "./reference.js";

/** `head { members }`, or a line of its own outside all braces. */
export interface Declaration {
  readonly head: Passage;
  readonly span: Span;
  /** One for each line, without comments. The lines of nested braces are among them. */
  readonly members: readonly Passage[];
}

const STRING_OR_COMMENT =
  /'''[\s\S]{0,5000}?'''|"(?:[^"\\\n]|\\.){0,2000}"|'(?:[^'\\\n]|\\.){0,2000}'|`[^`\n]{0,2000}`|(\/\/.*|\/\*[\s\S]{0,5000}?\*\/)/g;

/** The text without comments, and a copy of it in which strings hide nothing that looks like structure. */
export function withoutComments(text: Passage): { code: Passage; shape: string } {
  const code = text.text.replace(STRING_OR_COMMENT, (match, comment) => (comment ? blanked(match) : match));
  const shape = text.text.replace(STRING_OR_COMMENT, (match, comment) =>
    comment ? blanked(match) : "x".repeat(match.length),
  );
  return { code: text.rewritten(code), shape };
}

/** Cuts a schema into declarations. A line that `opens` one ends the one before, even if its brace is missing. */
export function declarationsOf(text: Passage, opens: RegExp): Declaration[] {
  const { code, shape } = withoutComments(text);
  const declarations: { head: Passage; span: Span; members: Passage[] }[] = [];
  let depth = 0;
  for (const { 0: piece, index } of shape.matchAll(/[^\n{}]*\{|[^\n{}]+|\}/g)) {
    const part = code.slice(index, index + piece.length).trim();
    const current = declarations.at(-1);
    const isOpening = piece.endsWith("{");
    if (!part.text) continue;
    if (isOpening && opens.test(part.text)) depth = 0;
    if (piece === "}") depth = Math.max(0, depth - 1);
    if (depth > 0) current?.members.push(part);
    else if (piece !== "}" && part.text !== "{") {
      declarations.push({ head: part.blank(/\{$/g).trim(), span: part.span, members: [] });
      depth += Number(isOpening);
      continue;
    }
    if (current) current.span = { ...current.span, end: part.span.end };
    depth += Number(isOpening);
  }
  return declarations;
}

export function isEllipsis({ text }: Passage): boolean {
  return /^(?:\.{3}|…)/.test(text);
}

/** Undefined where it is not simulated, or is no SQL. */
export function sqlIn(text: string | undefined): Expr | undefined {
  const parsed = text === undefined ? undefined : attempt(() => parseExpression(text));
  return parsed && !(parsed instanceof SqlError) ? withoutTextCasts(parsed) : undefined;
}

/** A part of a table that may refuse a write. `columns` are those that it is about, besides the ones that it names. */
export function unreadGuard(line: Line, table: string, cause: string, columns: readonly string[] = []): Unread {
  const words = [...columns, ...(line.text.match(/[\p{L}\p{N}_]+/gu) ?? [])];
  return { ...unreadPart(line, "schema", cause), guard: { table, words } };
}

export function actionsOf(onDelete = "", written = ""): Pick<Reference, "onDelete" | "onUpdate"> {
  const onUpdate = (["cascade", "set null", "set default"] as const).find((each) => each === deletePolicyOf(written));
  return { onDelete: deletePolicyOf(onDelete), ...(onUpdate && { onUpdate }) };
}

/** Each table's own name, or with its schema where it has a namesake, as in DDL. */
export function nameAmongOthers(name: string, schema: string | undefined, names: readonly string[]): string {
  const hasNamesake = names.filter((other) => other.toLowerCase() === name.toLowerCase()).length > 1;
  return hasNamesake && schema !== undefined && schema !== "public" ? `${schema}.${name}` : name;
}
