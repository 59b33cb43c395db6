import type { Deferral, DeletePolicy, Exclusion, Key } from "../../model/entity.js";
import type { Span } from "../../model/source.js";
import { compact } from "../build.js";
import { attempt, SqlError } from "../error.js";
import type { Cursor } from "../parse/cursor.js";
import { expression } from "../parse/expression.js";
import { keyOn, keyPart, keyParts } from "../parse/key-parts.js";
import { clause, columnList } from "../parse/select.js";
import { type DeclaredReference, failureAt, type TableInProgress } from "./parts.js";

function policy(cursor: Cursor): DeletePolicy {
  const taken = cursor.take("cascade", "restrict", "set null", "set default", "no action");
  return taken ?? cursor.expected("CASCADE, RESTRICT, SET NULL, SET DEFAULT or NO ACTION");
}

interface Attributes {
  readonly deferred?: Deferral;
  readonly idle?: true;
}

/** The words that may follow any constraint. One that is `NOT VALID` still holds for every new row. */
export function attributes(cursor: Cursor): Attributes {
  const said = new Set<string>();
  const next = (): string | undefined =>
    cursor.take("initially deferred", "initially immediate", "deferrable", "not deferrable") ??
    cursor.take("not enforced", "enforced", "not valid", "no inherit");
  for (let word = next(); word; word = next()) said.add(word);
  const early = said.has("deferrable") ? "statement" : undefined;
  return compact({
    deferred: said.has("initially deferred") ? "commit" : early,
    idle: said.has("not enforced") || undefined,
  });
}

/** Reads what follows the word REFERENCES. */
export function referenceTarget(cursor: Cursor): Omit<DeclaredReference, "span" | "columns"> {
  const names = [cursor.name("the parent table")];
  while (cursor.take(".")) names.push(cursor.name("the parent table"));
  const dottedColumn = names.length > 1 && !cursor.at("(") && names.at(-1)?.toLowerCase() === "id";
  const parentColumns = cursor.at("(") ? columnList(cursor) : names.splice(dottedColumn ? -1 : names.length);
  let [onDelete, update]: [DeletePolicy, DeletePolicy] = ["unstated", "unstated"];
  let cleared: string[] | undefined;
  let said: Attributes = {};
  for (let position = -1; position < cursor.position; ) {
    position = cursor.position;
    if (cursor.take("on delete")) {
      onDelete = policy(cursor);
      if (onDelete.startsWith("set") && cursor.at("(")) cleared = columnList(cursor);
    } else if (!cursor.at("on update current_timestamp") && cursor.take("on update")) update = policy(cursor);
    else if (!cursor.take("match simple") && !(parentColumns.length < 2 && cursor.take("match full")))
      said = { ...said, ...attributes(cursor) };
  }
  const onUpdate = (["cascade", "set null", "set default"] as const).find((action) => action === update);
  return compact({
    ...{ parent: names.at(-1) ?? "", schema: names.at(-2), parentColumns, onDelete, onUpdate, cleared },
    ...{ enforced: !said.idle, deferred: said.deferred === "commit" || undefined },
  });
}

export function takeNullsEqual(cursor: Cursor): true | undefined {
  return cursor.take("nulls not distinct", "nulls distinct") === "nulls not distinct" || undefined;
}

/** What only says how an index is stored or built. */
function skipStorage(cursor: Cursor): void {
  for (;;) {
    if (cursor.take("using index tablespace", "include", "with parser", "with", "using", "tablespace", "comment")) {
      cursor.skip();
    } else if (cursor.take("key_block_size", "algorithm", "lock")) {
      cursor.take("=");
      cursor.next();
    } else if (!cursor.take("visible", "invisible")) return;
  }
}

/** Reads `(a, b DESC) ... WHERE ...`. */
export function keyBody(cursor: Cursor, isUnique: boolean): Omit<Key, "kind" | "span"> {
  if (cursor.take("using")) cursor.next();
  const leading = takeNullsEqual(cursor);
  const parts = keyParts(cursor, isUnique);
  skipStorage(cursor);
  const nullsEqual = takeNullsEqual(cursor) ?? leading;
  skipStorage(cursor);
  const where = clause(cursor, "where");
  return compact({ ...keyOn(parts), nullsEqual, where, deferred: attributes(cursor).deferred });
}

function exclusionBody(cursor: Cursor): Omit<Exclusion, "span"> {
  if (cursor.take("using")) cursor.next();
  const comparisons = cursor.parenthesized(() =>
    cursor.list(() => {
      const value = keyPart(cursor, false);
      cursor.expect("with");
      const op = cursor.take("=", "<>", "!=", "&&") ?? cursor.unsupported("This operator of an exclusion constraint");
      return { value, op: op === "!=" ? "<>" : op } as const;
    }),
  );
  skipStorage(cursor);
  return compact({ comparisons, where: clause(cursor, "where"), deferred: attributes(cursor).deferred });
}

/** Reads what follows the word CHECK. A condition that is not simulated costs only itself. */
export function checkBody(
  cursor: Cursor,
  { spanAt, parts }: TableInProgress,
  start: number,
  name: string | undefined,
): void {
  const { position } = cursor;
  const isClosed = cursor.at("(");
  const condition = attempt(() => (isClosed ? cursor.parenthesized(() => expression(cursor)) : expression(cursor)));
  if (!(condition instanceof SqlError)) {
    const { idle } = attributes(cursor);
    parts.checks.push(compact({ condition, span: spanAt(start, cursor.end), name, idle }));
    return;
  }
  if (!isClosed) throw condition;
  cursor.position = position;
  cursor.skip();
  const words = cursor.tokens.slice(position, cursor.position).map(({ value }) => value);
  if (!attributes(cursor).idle)
    parts.opaque.push({ ...failureAt(spanAt(start, cursor.end), condition), sort: "check", name, words });
}

/** A column may be called `key`, `index` or `check`: `key varchar(20)` is one, and `key by_user (user_id)` is not. */
export function atTableConstraint(cursor: Cursor): boolean {
  if (cursor.at("constraint", "primary key", "foreign key", "unique", "check (", "exclude using", "exclude ("))
    return true;
  if (!cursor.at("key", "index", "fulltext", "spatial")) return false;
  const open = [1, 2, 3, 4].find((ahead) => cursor.peek(ahead).key === "(");
  if (open === undefined || (open > 2 && cursor.at("key", "index") && cursor.peek(open - 2).key !== "using"))
    return false;
  return ["word", "quoted"].includes(cursor.peek(open + 1).kind) || cursor.peek(open + 1).key === "(";
}

/** An index that is not unique changes no answer, so one that cannot be read keeps only its name. */
export function indexBody(cursor: Cursor): Omit<Key, "kind" | "span"> {
  const body = attempt(() => keyBody(cursor, false));
  if (!(body instanceof SqlError) && !body.parts) return body;
  cursor.position = cursor.tokens.length;
  return { columns: [] };
}

export function tableConstraint(cursor: Cursor, reading: TableInProgress): void {
  const { spanAt, parts } = reading;
  const { start } = cursor.peek();
  const span = (): Span => spanAt(start, cursor.end);
  const isNamed = cursor.take("constraint") && !cursor.at("primary key", "foreign key", "unique", "check");
  const name = isNamed ? cursor.name("the constraint's name") : undefined;
  if (cursor.take("exclude")) parts.exclusions.push(compact({ ...exclusionBody(cursor), span: span(), name }));
  else if (cursor.take("check")) checkBody(cursor, reading, start, name);
  else {
    const word =
      cursor.take("primary key", "foreign key", "unique", "key", "index", "fulltext", "spatial") ??
      cursor.expected("PRIMARY KEY, UNIQUE, FOREIGN KEY or CHECK");
    cursor.take("key", "index");
    const index = cursor.atName() && !cursor.at("using", "nulls") ? cursor.next().value : undefined;
    if (word === "foreign key") {
      const columns = columnList(cursor);
      cursor.expect("references");
      parts.references.push(compact({ columns, ...referenceTarget(cursor), span: span(), name }));
      return;
    }
    const secondary = word === "unique" ? "unique" : "index";
    const kind = word === "primary key" ? "primary" : secondary;
    const body = kind === "index" ? indexBody(cursor) : keyBody(cursor, kind === "unique");
    parts.keys.push(compact({ kind, ...body, span: span(), name: index ?? name }));
  }
}
