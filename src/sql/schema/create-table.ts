import type { Span } from "../../model/source.js";
import { compact } from "../build.js";
import { attempt, SqlError } from "../error.js";
import { Cursor, type QualifiedName, qualified } from "../parse/cursor.js";
import type { Token } from "../parse/lexer.js";
import type { Amendment } from "./alterations.js";
import type { SchemaCatalog, SchemaCommand } from "./catalog.js";
import { indexBody, keyBody } from "./constraint.js";
import { ownerOfIndex } from "./drop.js";
import { isNamed } from "./names.js";
import { emptyParts, failureAt, type SpanAt } from "./parts.js";
import { splitItems } from "./split.js";
import { tableItem } from "./table.js";
import { tableOptions } from "./table-options.js";

export function isEllipsis(token: Token): boolean {
  return token.key.startsWith("...") || token.key === "…";
}

/** A table that another is made like. */
interface Pattern {
  readonly source: QualifiedName;
  /** The words of its INCLUDING clauses. */
  readonly includes: readonly string[];
}

function patternOf(cursor: Cursor): Pattern {
  const source = qualified(cursor, "a table");
  const rest = cursor.tokens.slice(cursor.position).map(({ key }) => key);
  const after = (word: string): string[] => rest.filter((_, at) => rest[at - 1] === word);
  const listed = after("including").flatMap((each) =>
    each === "all" ? ["indexes", "constraints", "defaults", "generated"] : each,
  );
  return { source, includes: listed.filter((each) => !after("excluding").includes(each)) };
}

/** Neither server copies foreign keys or triggers. */
function copyOf(catalog: SchemaCatalog, { source, includes }: Pattern, span: Span): Amendment {
  const table = catalog.find(source).at(-1)?.table;
  if (!table) {
    const message = `The design does not define ${source.name}, which this table is copied from.`;
    return { span, opaque: [{ span, kind: "unsupported", message, mend: "List the columns." }] };
  }
  const has = (what: string): boolean => catalog.dialect === "mysql" || includes.includes(what);
  const copied = <T extends object>(what: string, list: readonly T[] = []): T[] =>
    has(what)
      ? list.map((each) => compact({ ...each, ...(catalog.dialect === "postgres" && { name: undefined }) }))
      : [];
  const columns = table.columns.map((column) =>
    compact({
      ...column,
      default: has("defaults") ? column.default : undefined,
      computed: has("generated") ? column.computed : undefined,
    }),
  );
  return {
    ...{ span, columns, keys: copied("indexes", table.keys), exclusions: copied("indexes", table.exclusions) },
    checks: has("constraints")
      ? table.checks.map((each) => (catalog.dialect === "mysql" ? { ...each, name: undefined } : each))
      : [],
    opaque: copied(
      "constraints",
      table.opaque?.filter(({ sort }) => sort !== "trigger"),
    ),
    alter: (made) => ({ ...made, plainEngine: table.plainEngine, caseless: table.caseless }),
  };
}

/** The columns of a table that a query makes, which has no constraints. Undefined where the query does not name each. */
function selectedNames(cursor: Cursor): string[] | undefined {
  while (!cursor.done && !cursor.take("select")) cursor.skip();
  const { position } = cursor;
  while (!cursor.done && !cursor.at("from")) cursor.skip();
  const items = splitItems(cursor.tokens.slice(position, cursor.position), false);
  const isNamed = (item: readonly Token[]): boolean =>
    ["word", "quoted"].includes(item.at(-1)?.kind ?? "") &&
    (item.length === 1 || ["as", ".", "distinct"].includes(item.at(-2)?.key ?? ""));
  return items.length > 0 && items.every(isNamed) ? items.map((item) => item.at(-1)?.value ?? "") : undefined;
}

/** Reads what follows CREATE TABLE. */
export function createTable(cursor: Cursor, span: Span, spanAt: SpanAt): SchemaCommand {
  const ifAbsent = cursor.take("if not exists");
  const target = qualified(cursor, "the table's name");
  const parent = cursor.take("partition of") && qualified(cursor, "a table");
  const parts = emptyParts();
  const patterns = cursor.take("like") ? [patternOf(cursor)] : [];
  let sketched: true | undefined;
  if (cursor.at("as", "select")) {
    const names = selectedNames(cursor);
    parts.columns.push(
      ...(names ?? []).map((name) => ({ name, span, type: "", kind: "unknown" as const, notNull: false })),
    );
    sketched = !names || undefined;
    cursor.position = cursor.tokens.length;
  } else if (!parent && patterns.length === 0) {
    if (!cursor.at("(")) cursor.expect("(");
    const body = cursor.tokens.slice(cursor.position + 1);
    sketched = body.some(isEllipsis) || undefined;
    for (const item of splitItems(body, true)) {
      const written = item.filter((token, index) => !isEllipsis(token) || item[index + 1]?.key === ")");
      const inner = new Cursor(cursor.text, written);
      if (inner.take("like")) patterns.push(patternOf(inner));
      else tableItem(inner, { spanAt, parts });
    }
    cursor.skip();
  }
  const { start } = cursor.peek();
  if (cursor.at("inherits (")) {
    const source = qualified(new Cursor(cursor.text, cursor.tokens.slice(cursor.position + 2)), "a table");
    patterns.push({ source, includes: ["defaults", "constraints", "generated"] });
  }
  const options = parent || sketched ? undefined : attempt(() => tableOptions(cursor));
  if (options instanceof SqlError)
    parts.opaque.push(failureAt(spanAt(start, cursor.tokens.at(-1)?.end ?? start), options));
  return (catalog) => {
    if (ifAbsent && catalog.has(target)) return;
    const definition = { span, ...parts, alter: options instanceof SqlError ? undefined : options };
    const [first = definition, ...rest] = [...patterns.map((each) => copyOf(catalog, each, span)), definition];
    const entry = catalog.create(target, { sketched }, first);
    for (const amendment of rest) catalog.amend(target, amendment);
    entry.partitionOf = parent?.name;
  };
}

/** Reads what follows CREATE INDEX. */
export function createIndex(cursor: Cursor, span: Span, isUnique: boolean): SchemaCommand {
  cursor.take("concurrently");
  const ifAbsent = cursor.take("if not exists");
  const name = cursor.at("on") ? undefined : cursor.qualifiedName("the index's name");
  if (cursor.take("using")) cursor.next();
  cursor.expect("on");
  cursor.take("only");
  const target = qualified(cursor, "a table");
  const words = cursor.tokens.slice(cursor.position).map(({ value }) => value);
  const body = attempt(() => {
    const read = isUnique ? keyBody(cursor, true) : indexBody(cursor);
    if (isUnique && !cursor.done) cursor.unsupported(`\`${cursor.peek().value.slice(0, 40)}\` on an index`);
    return read;
  });
  const amendment: Amendment =
    body instanceof SqlError
      ? { span, opaque: [{ ...failureAt(span, body), name, words, sort: "key" }] }
      : { span, keys: [compact({ kind: isUnique ? "unique" : "index", span, ...body, name, standalone: true })] };
  return (catalog) => {
    if (name !== undefined) {
      catalog.failures = catalog.failures.filter(({ index }) => !isNamed({ name: index }, name));
      // In PostgreSQL the name is taken even when another table's index has it.
      const schema = catalog.find(target).at(-1)?.schema;
      if (ifAbsent && catalog.dialect === "postgres" && schema && ownerOfIndex(catalog, { schema, name })) return;
    }
    catalog.amend(target, amendment);
  };
}
