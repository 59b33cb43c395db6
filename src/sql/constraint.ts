import type { UnreadKey } from "../model/design.js";
import type { CheckConstraint, Column, DeletePolicy, Key, Reference } from "../model/entity.js";
import type { Span } from "../model/source.js";
import { compact } from "./build.js";
import type { Cursor } from "./cursor.js";
import { expression } from "./expression.js";
import { clause, columnList } from "./select.js";

/** The span of the text between two offsets into the text that is being parsed. */
export type SpanAt = (start: number, end: number) => Span;

/** Something that was not read. It costs only its own text. */
export interface Failure {
  readonly span: Span;
  readonly kind: "syntax" | "unsupported";
  readonly message: string;
  readonly mend: string;
  readonly key?: UnreadKey;
}

/** What a column definition, a constraint or a whole table declares. */
export interface TableParts {
  readonly columns: Column[];
  readonly keys: Key[];
  readonly checks: CheckConstraint[];
  /** `parentColumns` is empty when the text names none and the parent is defined elsewhere. */
  readonly references: Reference[];
}

export interface Reading {
  readonly spanAt: SpanAt;
  readonly parts: TableParts;
  readonly failures: Failure[];
  /** The references written on a column, which MySQL ignores. */
  readonly inline: Reference[];
}

export function emptyParts(): TableParts {
  return { columns: [], keys: [], checks: [], references: [] };
}

/** The name that DDL gave a key, check or reference, in lower case. Only DROP CONSTRAINT needs it. */
export const CONSTRAINT_NAMES = new WeakMap<object, string>();

export function withName<T extends object>(constraint: T, name: string | undefined): T {
  if (name !== undefined) CONSTRAINT_NAMES.set(constraint, name.toLowerCase());
  return constraint;
}

function policy(cursor: Cursor): DeletePolicy {
  const taken = cursor.take("cascade", "restrict", "set null", "set default", "no action");
  return taken ?? cursor.expected("CASCADE, RESTRICT, SET NULL, SET DEFAULT or NO ACTION");
}

/** Reads what follows the word REFERENCES. */
export function referenceTarget(cursor: Cursor): Omit<Reference, "span" | "columns"> {
  const names = [cursor.name("the parent table")];
  while (cursor.take(".")) names.push(cursor.name("the parent table"));
  const dottedColumn = names.length > 1 && !cursor.at("(") && names.at(-1)?.toLowerCase() === "id";
  const parentColumns = cursor.at("(") ? columnList(cursor) : names.splice(dottedColumn ? -1 : names.length);
  let onDelete: DeletePolicy = "unstated";
  let deferred: true | undefined;
  let cleared: string[] | undefined;
  let enforced = true;
  for (;;) {
    if (cursor.take("on delete")) {
      onDelete = policy(cursor);
      if (onDelete.startsWith("set") && cursor.at("(")) cleared = columnList(cursor);
    } else if (!cursor.at("on update current_timestamp") && cursor.take("on update")) policy(cursor);
    else if (cursor.take("initially deferred")) deferred = true;
    else if (cursor.take("not enforced")) enforced = false;
    else if (!cursor.take("match full", "match simple", "deferrable", "not deferrable", "initially immediate")) break;
  }
  return compact({ parent: names.at(-1) ?? "", parentColumns, onDelete, cleared, enforced, deferred });
}

function keyColumn(cursor: Cursor): string {
  const folded = cursor.take("lower (", "upper (", "( lower (");
  const isPrefix = cursor.peek(1).key === "(" && cursor.peek(2).kind === "number";
  if (cursor.at("(") || (!isPrefix && ["(", "->", "->>"].includes(cursor.peek(1).key))) {
    cursor.unsupported("A key on an expression", "List plain columns.");
  }
  const name = cursor.name("a column");
  for (const _ of folded?.match(/\(/g) ?? []) {
    while (!cursor.done && !cursor.take(")")) cursor.skip();
  }
  while (!cursor.done && !cursor.at(",", ")")) cursor.skip();
  return name;
}

export function takeNullsEqual(cursor: Cursor): true | undefined {
  return cursor.take("nulls not distinct", "nulls distinct") === "nulls not distinct" || undefined;
}

/** Reads `(a, b DESC) ... WHERE ...`. */
export function keyBody(cursor: Cursor): Pick<Key, "columns" | "where" | "nullsEqual"> {
  if (cursor.take("using")) cursor.next();
  const leading = takeNullsEqual(cursor);
  const columns = cursor.parenthesized(() => cursor.list(() => keyColumn(cursor)));
  while (cursor.take("include", "with", "using", "tablespace", "comment")) cursor.skip();
  const nullsEqual = takeNullsEqual(cursor) ?? leading;
  return compact({ columns, nullsEqual, where: clause(cursor, "where") });
}

/** A column may be called `key`, `index` or `check`: `key varchar(20)` is one, and `key by_user (user_id)` is not. */
export function atTableConstraint(cursor: Cursor): boolean {
  if (cursor.at("constraint", "primary key", "foreign key", "unique", "check (", "exclude using", "exclude ("))
    return true;
  if (!cursor.at("key", "index", "fulltext", "spatial")) return false;
  const open = [1, 2, 3, 4].find((ahead) => cursor.peek(ahead).key === "(");
  if (open === undefined || (open > 2 && cursor.at("key", "index") && cursor.peek(open - 2).key !== "using"))
    return false;
  return ["word", "quoted"].includes(cursor.peek(open + 1).kind);
}

export function tableConstraint(cursor: Cursor, { spanAt, parts }: Reading): void {
  const { start } = cursor.peek();
  const span = (): Span => spanAt(start, cursor.end);
  const isNamed = cursor.take("constraint") && !cursor.at("primary key", "foreign key", "unique", "check");
  let name = isNamed ? cursor.name("the constraint's name") : undefined;
  if (cursor.at("exclude")) cursor.unsupported("An exclusion constraint");
  if (cursor.take("check")) {
    const condition = cursor.at("(") ? cursor.parenthesized(() => expression(cursor)) : expression(cursor);
    parts.checks.push(withName({ condition, span: span() }, name));
    return;
  }
  const word =
    cursor.take("primary key", "foreign key", "unique", "key", "index", "fulltext", "spatial") ??
    cursor.expected("PRIMARY KEY, UNIQUE, FOREIGN KEY or CHECK");
  cursor.take("key", "index");
  if (cursor.atName() && !cursor.at("using", "nulls")) name = cursor.next().value;
  if (word === "foreign key") {
    const columns = columnList(cursor);
    cursor.expect("references");
    parts.references.push(withName({ columns, ...referenceTarget(cursor), span: span() }, name));
    return;
  }
  const secondary = word === "unique" ? "unique" : "index";
  const kind = word === "primary key" ? "primary" : secondary;
  parts.keys.push(withName({ kind, ...keyBody(cursor), span: span() }, name));
}
