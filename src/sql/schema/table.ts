import { attempt, SqlError } from "../error.js";
import type { Cursor } from "../parse/cursor.js";
import type { Token } from "../parse/lexer.js";
import { columnDefinition } from "./column.js";
import { atTableConstraint, tableConstraint } from "./constraint.js";
import { failureAt, type Opaque, type TableInProgress } from "./parts.js";

/** Words that were passed over may be a constraint that is not known here. */
function noteUnknown(
  cursor: Cursor,
  unknown: readonly Token[],
  words: string[],
  { spanAt, parts }: TableInProgress,
): void {
  const [start, end] = [unknown[0]?.start, unknown.at(-1)?.end];
  if (start === undefined || end === undefined) return;
  const message = `\`${cursor.text.slice(start, Math.min(end, start + 40))}\` is not understood in a table's definition.`;
  parts.opaque.push({ span: spanAt(start, end), kind: "unsupported", message, mend: "Make it a comment.", words });
}

function column(cursor: Cursor, reading: TableInProgress): void {
  const { start } = cursor.peek();
  const name = cursor.name("a column's name");
  const unknown: Token[] = [];
  columnDefinition(cursor, { name, start }, reading, () => {
    // A name and a type on a new line: the comma before them was forgotten.
    if (cursor.peek().startsLine && cursor.atName() && cursor.peek(1).kind === "word") return false;
    if (cursor.peek().startsLine && atTableConstraint(cursor)) return false;
    unknown.push(cursor.peek());
    cursor.skip();
    unknown.push(cursor.peek(-1));
    return true;
  });
  noteUnknown(cursor, unknown, [name], reading);
}

function constraint(cursor: Cursor, reading: TableInProgress): void {
  tableConstraint(cursor, reading);
  const { position } = cursor;
  while (!cursor.done && !atTableConstraint(cursor)) cursor.skip();
  const words = cursor.tokens.map(({ value }) => value);
  noteUnknown(cursor, cursor.tokens.slice(position, cursor.position), words, reading);
}

const SORTS: Readonly<Record<string, Opaque["sort"]>> = { check: "check", unique: "key", exclude: "excl" };

/** One item of CREATE TABLE, or several when commas are missing. An error costs these tokens alone. */
export function tableItem(cursor: Cursor, reading: TableInProgress): void {
  const tokens = cursor.tokens.slice(cursor.position);
  const name = cursor.at("constraint") ? cursor.peek(1).value : undefined;
  const sort = Object.entries(SORTS).find(([word]) => word === cursor.peek().key)?.[1];
  const error = attempt(() => {
    while (!cursor.done) (atTableConstraint(cursor) ? constraint : column)(cursor, reading);
  });
  if (!(error instanceof SqlError)) return;
  const span = reading.spanAt(tokens[0]?.start ?? 0, tokens.at(-1)?.end ?? 0);
  reading.parts.opaque.push({ ...failureAt(span, error), name, sort, words: tokens.map(({ value }) => value) });
}
