import type { Alteration } from "./amendment.js";
import { columnDefinition, defaultValue } from "./column.js";
import { atTableConstraint, type Reading, tableConstraint } from "./constraint.js";
import type { Cursor } from "./cursor.js";
import { kindOfType, parseType } from "./types.js";

function column(cursor: Cursor, reading: Reading): void {
  const { start } = cursor.peek();
  const name = cursor.name("a column's name");
  columnDefinition(cursor, { name, start }, reading, () => {
    // A name and a type on a new line: the comma before them was forgotten.
    if (cursor.peek().startsLine && cursor.atName() && cursor.peek(1).kind === "word") return false;
    if (cursor.peek().startsLine && atTableConstraint(cursor)) return false;
    cursor.skip();
    return true;
  });
}

/** One item of CREATE TABLE, or several when commas are missing. Words that mean nothing here are passed over. */
export function tableItem(cursor: Cursor, reading: Reading): void {
  if (cursor.at("like")) cursor.unsupported("LIKE in a table", "List the columns.");
  while (!cursor.done) {
    if (!atTableConstraint(cursor)) column(cursor, reading);
    else {
      tableConstraint(cursor, reading);
      while (!cursor.done && !atTableConstraint(cursor)) cursor.skip();
    }
  }
}

function alterColumn(cursor: Cursor): Alteration | undefined {
  const name = cursor.name("a column's name");
  const nullness = cursor.take("set not null", "drop not null");
  if (nullness) return { kind: "column", name, change: { notNull: nullness === "set not null" } };
  if (cursor.take("set default")) return { kind: "column", name, change: defaultValue(cursor, "") };
  if (cursor.take("drop default")) return { kind: "column", name, change: { default: undefined } };
  if (cursor.take("add generated")) return { kind: "column", name, change: { serial: true } };
  if (!cursor.take("type", "set data type")) return undefined;
  const type = parseType(cursor);
  return { kind: "column", name, change: { type, kind: kindOfType(type) } };
}

/** One action of ALTER TABLE. What it adds goes to `reading`. */
export function alterAction(cursor: Cursor, reading: Reading): Alteration | undefined {
  if (cursor.at("rename")) cursor.unsupported("RENAME", "Write the table as it is after the change.");
  const verb = cursor.take("add", "modify", "change", "alter", "drop");
  if (!verb) return undefined;
  const dropsConstraint = verb === "drop" && cursor.take("constraint", "foreign key", "index", "key", "check");
  cursor.take("column");
  cursor.take("if not exists", "if exists");
  if (verb === "alter") return alterColumn(cursor);
  if (verb === "drop" && cursor.at("primary key")) cursor.unsupported("DROP PRIMARY KEY");
  if (verb === "drop")
    return { kind: dropsConstraint ? "drop constraint" : "drop column", name: cursor.name("a name") };
  const old = verb === "change" ? cursor.name("a column's name") : undefined;
  const renamed = old !== undefined && old !== cursor.peek().value;
  tableItem(cursor, reading);
  return renamed ? { kind: "drop column", name: old } : undefined;
}
