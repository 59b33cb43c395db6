import type { UnreadKey } from "../model/design.js";
import { type Column, type Entity, emptyEntity, primaryKeyOf } from "../model/entity.js";
import type { Span } from "../model/source.js";
import { type Amendment, amend, withImpliedFacts } from "./amendment.js";
import { compact } from "./build.js";
import { emptyParts, type Failure, keyBody, type Reading, type SpanAt, withName } from "./constraint.js";
import { Cursor } from "./cursor.js";
import { attempt, SqlError } from "./error.js";
import { wordSet } from "./keywords.js";
import type { Token } from "./lexer.js";
import { splitItems, splitStatements } from "./split.js";
import { alterAction, tableItem } from "./table.js";

export interface EnumType {
  readonly name: string;
  readonly span: Span;
  readonly values: readonly string[];
}

/** Each one costs as much as its table is large. Any more are handed on, for the caller to count and apply. */
const MAX_AMENDMENTS = 500;
const DML = wordSet("select insert update delete with");
const HARMLESS = wordSet(
  "comment grant revoke set use begin start commit rollback end drop analyze vacuum pragma delimiter",
);
const HARMLESS_OBJECTS = wordSet("extension schema sequence database role user domain policy publication");

function isEllipsis(token: Token): boolean {
  return token.key.startsWith("...") || token.key === "…";
}

const KEY_START = /^(?:create unique|(?:add )?(?:constraint \S* )?(?:unique|exclude))\b/;

/** What can be told of a key from its tokens alone. An index names its own table. */
function keyIn(tokens: readonly Token[], table: string | undefined): UnreadKey | undefined {
  const opening = tokens.slice(0, 4).map(({ key }) => key);
  if (!KEY_START.test(opening.join(" "))) return undefined;
  const body = tokens.findIndex(({ key }) => key === "(" || key === "using");
  const owner = table ?? tokens[body - 1]?.value;
  return owner === undefined ? undefined : { table: owner, words: tokens.slice(body).map(({ value }) => value) };
}

/** Gathers what the statements of one text declare. */
export class DdlReader {
  readonly tables = new Map<string, Entity>();
  private readonly amendments: Amendment[] = [];
  readonly enums = new Map<string, EnumType>();
  readonly failures: Failure[] = [];
  readonly inline: Reading["inline"] = [];
  readonly others: Span[] = [];

  constructor(
    private readonly text: string,
    private readonly spanAt: SpanAt,
  ) {}

  read(tokens: readonly Token[]): void {
    for (const statement of splitStatements(tokens))
      this.guarded(statement, (cursor, span) => this.statement(cursor, span));
  }

  /** An error costs these tokens alone. */
  private guarded(tokens: readonly Token[], read: (cursor: Cursor, span: Span) => void, table?: string): void {
    const span = this.spanAt(tokens[0]?.start ?? 0, tokens.at(-1)?.end ?? 0);
    const error = attempt(() => read(new Cursor(this.text, tokens), span));
    if (error instanceof SqlError)
      this.failures.push(
        compact({ span, kind: error.kind, message: error.message, mend: error.mend, key: keyIn(tokens, table) }),
      );
  }

  private statement(cursor: Cursor, span: Span): void {
    if (DML.has(cursor.peek().key)) this.others.push(span);
    else if (cursor.take("create or replace", "create")) this.create(cursor, span);
    else if (cursor.take("alter table")) this.alterTable(cursor);
    else if (cursor.take("alter type")) this.alterType(cursor);
    else if (!HARMLESS.has(cursor.peek().key) && !cursor.at("alter") && !cursor.tokens.every(isEllipsis)) {
      cursor.expected("CREATE or ALTER", "Start the statement with CREATE TABLE, or make the line a `--` comment.");
    }
  }

  private reading(): Reading {
    return { spanAt: this.spanAt, parts: emptyParts(), failures: this.failures, inline: this.inline };
  }

  private create(cursor: Cursor, span: Span): void {
    cursor.take("temporary", "temp", "unlogged", "materialized", "fulltext", "spatial");
    const unique = cursor.take("unique") !== undefined;
    if (cursor.take("table")) this.createTable(cursor, span);
    else if (cursor.take("index")) this.createIndex(cursor, span, unique);
    else if (cursor.take("type")) this.createType(cursor, span);
    else if (!HARMLESS_OBJECTS.has(cursor.peek().key))
      cursor.unsupported(`CREATE ${cursor.peek().value.toUpperCase()}`, "Write what it does as steps.");
  }

  private createTable(cursor: Cursor, span: Span): void {
    cursor.take("if not exists");
    const name = cursor.qualifiedName("the table's name");
    if (cursor.at("partition of")) return;
    if (cursor.at("as", "like")) cursor.unsupported("A table copied from another", "List the columns.");
    cursor.expect("(");
    const body = cursor.tokens.slice(cursor.position);
    const reading = this.reading();
    for (const item of splitItems(body, true)) {
      const written = item.filter((token, index) => !isEllipsis(token) || item[index + 1]?.key === ")");
      if (written.length > 0) this.guarded(written, (inner) => tableItem(inner, reading), name);
    }
    const entity = { ...emptyEntity(name, span), ...reading.parts, ...(body.some(isEllipsis) && { sketched: true }) };
    const earlier = this.tables.get(name.toLowerCase());
    this.tables.set(
      name.toLowerCase(),
      earlier ? amend(earlier, { table: name, span, ...reading.parts }) : withImpliedFacts(entity),
    );
  }

  private createIndex(cursor: Cursor, span: Span, unique: boolean): void {
    cursor.take("concurrently");
    cursor.take("if not exists");
    const name = cursor.at("on") ? undefined : cursor.qualifiedName("the index's name");
    cursor.expect("on");
    cursor.take("only");
    const table = cursor.qualifiedName("a table");
    // An index that is not unique changes no answer, so one that cannot be read loses nothing.
    const body = unique ? keyBody(cursor) : attempt(() => keyBody(cursor));
    if (body instanceof SqlError) return;
    this.amendments.push({
      table,
      span,
      ...emptyParts(),
      keys: [withName({ kind: unique ? "unique" : "index", span, ...body }, name)],
    });
  }

  private alterTable(cursor: Cursor): void {
    cursor.take("if exists");
    cursor.take("only");
    const table = cursor.qualifiedName("a table");
    for (const action of splitItems(cursor.tokens.slice(cursor.position), false)) {
      this.guarded(
        action,
        (inner, span) => {
          const reading = this.reading();
          const alteration = alterAction(inner, reading);
          if (inner.position > 0)
            this.amendments.push({ table, span, ...reading.parts, ...(alteration && { alteration }) });
        },
        table,
      );
    }
  }

  private createType(cursor: Cursor, span: Span): void {
    cursor.take("if not exists");
    const name = cursor.qualifiedName("the type's name");
    if (!cursor.take("as enum")) return;
    const values = cursor.tokens.filter((token) => token.kind === "string").map((token) => token.value);
    this.enums.set(name.toLowerCase(), { name, span, values });
  }

  private alterType(cursor: Cursor): void {
    const key = cursor.qualifiedName("the type's name").toLowerCase();
    const known = this.enums.get(key);
    if (!known || !cursor.take("add value if not exists", "add value"))
      cursor.unsupported("This ALTER TYPE", "List every value in CREATE TYPE.");
    this.enums.set(key, { ...known, values: [...known.values, cursor.next().value] });
  }

  /** Applies the amendments whose table is here, and returns the rest. */
  applyAmendments(): Amendment[] {
    const applied = new Map<string, number>();
    return this.amendments.filter((amendment) => {
      const entity = this.tables.get(amendment.table.toLowerCase());
      if (!entity) return true;
      const count = (applied.get(entity.name) ?? 0) + 1;
      applied.set(entity.name, count);
      if (count > MAX_AMENDMENTS) return true;
      this.tables.set(amendment.table.toLowerCase(), amend(entity, amendment));
      return false;
    });
  }

  /** Fills in what other statements say: enum values, and the key that a reference points at. */
  linked<T extends Pick<Entity, "columns" | "references">>(table: T): T {
    const columns = table.columns.map((column): Column => {
      const type = this.enums.get(column.type.toLowerCase().replace(/^.*\.|["`]/g, ""));
      return type ? { ...column, kind: "text", allowed: type.values } : column;
    });
    const references = table.references.map((reference) => {
      const parent = this.tables.get(reference.parent.toLowerCase());
      return parent && reference.parentColumns.length === 0
        ? { ...reference, parentColumns: primaryKeyOf(parent) }
        : reference;
    });
    return { ...table, columns, references };
  }
}
