import type { Span } from "../../model/source.js";
import type { Dialect } from "../../model/sql.js";
import { dialectShown } from "../dialect.js";
import { attempt, SqlError } from "../error.js";
import { foreignKeysSetBy, pragma } from "../parse/control.js";
import { Cursor, qualified } from "../parse/cursor.js";
import { wordSet } from "../parse/keywords.js";
import { type Token, tokenize } from "../parse/lexer.js";
import { query } from "../parse/select.js";
import { alterTable, renameTable } from "./alter-table.js";
import { changeConstraint } from "./alterations.js";
import { DEFAULT_SCHEMA, type SchemaCatalog, type SchemaCommand } from "./catalog.js";
import { createIndex, createTable, isEllipsis } from "./create-table.js";
import { drop, ownerOfIndex, targetOf } from "./drop.js";
import { plainSql } from "./dumps.js";
import type { SpanAt } from "./parts.js";
import { splitStatements } from "./split.js";
import { alterFunction, alterTrigger, createFunction, createHook, createTrigger } from "./triggers.js";
import { alterType, createDomain, createType } from "./types.js";

/** A text of DDL, ready to be applied. */
export interface Script {
  readonly commands: readonly SchemaCommand[];
  /** Undefined when nothing in the text belongs to one dialect alone. */
  readonly dialect?: Dialect;
  /** What it leaves `PRAGMA foreign_keys` at. */
  readonly foreignKeys?: boolean;
  /** The statements that read or write rows. They are not parsed here. */
  readonly others: readonly Span[];
}

type Commands = SchemaCommand | readonly SchemaCommand[];

const DML = wordSet("select insert update delete with");
/** They change rows, rights or settings, and no definition. */
const HARMLESS =
  wordSet(`comment grant revoke set reset begin start commit rollback end savepoint release analyze analyse
  vacuum reindex cluster refresh lock unlock copy truncate replace merge flush optimize notify security reassign`);
/** Nothing that these are or do changes what a statement of the design answers. */
const HARMLESS_OBJECTS = wordSet(`extension schema sequence database role user group publication subscription statistics
  collation cast operator aggregate text language server tablespace default procedure function routine view materialized
  conversion large owned system`);
const MODIFIERS = [
  "global",
  "local",
  "temporary",
  "temp",
  "unlogged",
  "fulltext",
  "spatial",
  "constraint",
  "recursive",
];

function createView(cursor: Cursor, isStored: boolean): SchemaCommand {
  cursor.take("if not exists");
  const name = cursor.qualifiedName("the view's name");
  const read = attempt(() => (!isStored && cursor.take("as") ? query(cursor) : undefined));
  const view = read instanceof SqlError || !cursor.done ? { name } : { name, query: read };
  return (catalog) => {
    catalog.views.set(name.toLowerCase(), { ...view, script: catalog.script });
  };
}

function alterIndex(cursor: Cursor, span: Span): Commands {
  cursor.take("if exists");
  const index = qualified(cursor, "the index's name");
  if (!cursor.take("rename to")) return [];
  const name = cursor.name("the new name");
  const alter = changeConstraint(index.name, { sort: "index", ifExists: true }, (each) => ({ ...each, name }));
  return (catalog) => {
    const owner = ownerOfIndex(catalog, index);
    if (owner) catalog.amend(targetOf(owner), { span, alter });
  };
}

function renameTables(cursor: Cursor, span: Span): SchemaCommand[] {
  return cursor.list(() => {
    const old = qualified(cursor, "a table");
    cursor.expect("to");
    return renameTable(old, qualified(cursor, "the new name"), span);
  });
}

function useSchema(cursor: Cursor): SchemaCommand {
  const names = cursor.tokens.slice(cursor.position).filter(({ kind, key }) => kind !== "symbol" && key !== "to");
  const [first] = names.flatMap(({ value }) => value.split(/\s*,\s*/)).filter((name) => /^(?!default$)\w/i.test(name));
  return (catalog) => {
    catalog.schema = first?.toLowerCase() ?? DEFAULT_SCHEMA;
  };
}

/** The statements of a DO block start after the words of its blocks and branches. */
function withoutControl(tokens: readonly Token[]): readonly Token[] {
  const start = tokens.findIndex(
    ({ key }, at) =>
      ["create", "alter", "drop", "execute", "call"].includes(key) &&
      (at === 0 || ["begin", "then", "else", "loop"].includes(tokens[at - 1]?.key ?? "")),
  );
  return start < 0 ? [] : tokens.slice(start);
}

class ScriptReader {
  readonly others: Span[] = [];
  foreignKeys: boolean | undefined;

  constructor(
    private readonly text: string,
    private readonly spanAt: SpanAt,
  ) {}

  /** An error costs these tokens alone. */
  read(tokens: readonly Token[]): Commands {
    const span = this.spanAt(tokens[0]?.start ?? 0, tokens.at(-1)?.end ?? 0);
    const read = attempt(() => this.statement(new Cursor(this.text, tokens), span));
    if (!(read instanceof SqlError)) return read;
    const words = this.text.slice(tokens[0]?.start, tokens.at(-1)?.end).match(/\w+/g) ?? [];
    // It may have changed any table that it names, also inside a text.
    return (catalog: SchemaCatalog) =>
      catalog.fail(
        span,
        read,
        words.find((name) => catalog.find({ name }).length > 0),
      );
  }

  private statement(cursor: Cursor, span: Span): Commands {
    const { key } = cursor.peek();
    if (cursor.at("pragma foreign_keys")) this.foreignKeys = foreignKeysSetBy(pragma(cursor));
    // A dump or a migration turns them off for its own transaction, which says nothing of the application.
    if (key === "begin" && !this.foreignKeys) this.foreignKeys = undefined;
    if (key === "pragma") return [];
    if (cursor.take("create or replace", "create")) return this.create(cursor, span);
    if (cursor.take("alter table")) return alterTable(cursor, this.spanAt);
    if (cursor.take("alter index")) return alterIndex(cursor, span);
    if (cursor.take("alter function")) return alterFunction(cursor);
    if (cursor.take("alter trigger")) return alterTrigger(cursor, span);
    const type = cursor.take("alter type", "alter domain");
    if (type) return alterType(cursor, span, this.spanAt, type === "alter domain");
    if (cursor.take("rename table")) return renameTables(cursor, span);
    if (cursor.take("use", "set search_path", "set local search_path")) return useSchema(cursor);
    if (cursor.take("do")) return this.block(cursor);
    if (cursor.take("alter", "drop")) return (key === "drop" && drop(cursor, span)) || this.otherObject(cursor, key);
    if (cursor.at("call", "prepare", "execute", "deallocate")) cursor.unsupported(`${key.toUpperCase()} in a schema`);
    if (DML.has(key) && !cursor.at("select pg_catalog .")) this.others.push(span);
    if (DML.has(key) || HARMLESS.has(key) || cursor.tokens.every(isEllipsis)) return [];
    return cursor.expected(
      "CREATE or ALTER",
      "Start the statement with CREATE TABLE, or make the line a `--` comment.",
    );
  }

  private otherObject(cursor: Cursor, verb: string): [] {
    const { key, value } = cursor.peek();
    const renames = cursor.tokens.some((token) => token.key === "rename") && key === "schema";
    if (HARMLESS_OBJECTS.has(key) && !renames) return [];
    return cursor.unsupported(`${verb} ${value}`.toUpperCase(), "Write what it does as steps.");
  }

  private create(cursor: Cursor, span: Span): Commands {
    while (cursor.take(...MODIFIERS));
    if (cursor.at("algorithm", "definer", "sql security")) {
      while (!cursor.done && !cursor.at("view", "trigger", "function", "procedure", "event")) cursor.next();
    }
    const isUnique = cursor.take("unique") !== undefined;
    if (cursor.take("table")) return createTable(cursor, span, this.spanAt);
    if (cursor.take("index")) return createIndex(cursor, span, isUnique);
    if (cursor.take("type")) return createType(cursor, span);
    if (cursor.take("domain")) return createDomain(cursor, span, this.spanAt);
    if (cursor.take("trigger")) return createTrigger(cursor, span);
    if (cursor.take("function")) return createFunction(cursor);
    const view = cursor.take("view", "materialized view");
    if (view) return createView(cursor, view !== "view");
    const hook = cursor.take("rule", "policy");
    return hook ? createHook(cursor, span, hook) : this.otherObject(cursor, "create");
  }

  /**
   * Migrations wrap DDL in a DO block so that it can run twice: under `IF NOT EXISTS`, or with the error caught. So
   * each of its statements is applied where it fits. One with ELSE would need its condition worked out.
   */
  private block(cursor: Cursor): Commands {
    const body = cursor.tokens.find(({ kind }) => kind === "string") ?? cursor.expected("the block's body");
    const offset = this.text.indexOf(body.value, body.start);
    if (offset < 0 || offset > body.end) cursor.unsupported("A DO block in plain quotes");
    const tokens = tokenize(body.value).map((each) => ({
      ...each,
      start: each.start + offset,
      end: each.end + offset,
      startsLine: false,
    }));
    const pieces = splitStatements(tokens);
    const statements = pieces.map(withoutControl).filter((each) => each.length > 0);
    const chooses = pieces.some(([first]) => first?.key === "else" || first?.key === "elsif");
    if (chooses && statements.length > 0) cursor.unsupported("A DO block that chooses between definitions");
    return statements
      .flatMap((statement) => this.read(statement))
      .map((command) => (catalog: SchemaCatalog) => {
        const before = catalog.failures.length;
        command(catalog);
        catalog.failures = catalog.failures.filter(
          ({ message }, at) => at < before || !message.startsWith("The design shows no"),
        );
      });
  }
}

/** Never throws: what cannot be read fails when it is applied, and costs only its own column or statement. */
export function parseScript(written: string, spanAt: SpanAt): Script {
  const text = plainSql(written);
  const tokens = tokenize(text);
  const reader = new ScriptReader(text, spanAt);
  const commands = splitStatements(tokens).flatMap((statement) => reader.read(statement));
  return { commands, dialect: dialectShown(text, tokens), others: reader.others, foreignKeys: reader.foreignKeys };
}
