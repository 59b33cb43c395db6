import type { CommonTable, Expr, FromItem, Ordering, RowLock, Select, SelectItem } from "../../model/sql.js";
import { binary, column, compact, literal } from "../build.js";
import { andAll, labelOf } from "../walk.js";
import { type Cursor, type QualifiedName, qualified } from "./cursor.js";
import { expression } from "./expression.js";
import { NEVER_A_VALUE, NEVER_AN_ALIAS } from "./keywords.js";
import { statement } from "./statement.js";

export function atQuery(cursor: Cursor): boolean {
  return cursor.at("select", "with", "consistent select");
}

export function query(cursor: Cursor): Select {
  if (!atQuery(cursor)) cursor.expected("`SELECT`");
  const parsed = statement(cursor);
  return parsed.kind === "select"
    ? parsed
    : cursor.fail("Only a query can stand here.", "Make the write a step of its own.");
}

export function clause(cursor: Cursor, phrase: string): Expr | undefined {
  return cursor.take(phrase) ? expression(cursor) : undefined;
}

export function select(cursor: Cursor, common: readonly CommonTable[]): Select {
  if (cursor.at("distinct on")) cursor.unsupported("DISTINCT ON");
  const distinct = cursor.take("distinct", "all") === "distinct";
  const listed = selectItems(cursor);
  const from = cursor.take("from") && !cursor.take("dual") ? sources(cursor) : [];
  const where = clause(cursor, "where");
  const groupBy = cursor.take("group by") ? cursor.list(() => expression(cursor)) : [];
  const having = clause(cursor, "having");
  const orderBy = orderings(cursor);
  const earlyLock = rowLock(cursor);
  const page = paging(cursor);
  const items = into(cursor, listed);
  const lock = earlyLock ?? rowLock(cursor);
  if (cursor.at("union", "intersect", "except", "window", "with rollup")) {
    cursor.unsupported(cursor.at("with") ? "WITH ROLLUP" : cursor.peek().key.toUpperCase());
  }
  return compact({
    kind: "select",
    with: common,
    distinct,
    items,
    from,
    where,
    groupBy,
    having,
    orderBy,
    ...page,
    lock,
  });
}

export function selectItems(cursor: Cursor): SelectItem[] {
  return into(
    cursor,
    cursor.list(() => selectItem(cursor)),
  );
}

function selectItem(cursor: Cursor): SelectItem {
  if (cursor.take("*")) return { kind: "all" };
  if (cursor.peek(1).key === "." && cursor.peek(2).key === "*") {
    const table = cursor.name("a table");
    cursor.take(". *");
    return { kind: "all", table };
  }
  return compact({ kind: "value", expr: expression(cursor), alias: alias(cursor) });
}

function into(cursor: Cursor, items: SelectItem[]): SelectItem[] {
  if (!cursor.take("into")) return items;
  const names = cursor.list(() =>
    cursor.peek().kind === "variable" ? cursor.next().value : cursor.name("a variable"),
  );
  if (items.some((item) => item.kind === "all")) cursor.unsupported("`* INTO`", "List the columns.");
  if (names.length !== items.length)
    cursor.fail("INTO needs one name for each value.", "Make the two lists equally long.");
  return items.map((item, index) => ({ ...item, alias: names[index] }));
}

export function alias(cursor: Cursor): string | undefined {
  if (cursor.take("as")) {
    const { kind } = cursor.peek();
    return kind === "string" || kind === "variable" ? cursor.next().value : cursor.name("an alias");
  }
  return cursor.atName() && !NEVER_AN_ALIAS.has(cursor.peek().key) ? cursor.next().value : undefined;
}

export function tableName(cursor: Cursor): QualifiedName {
  cursor.take("only");
  if (NEVER_A_VALUE.has(cursor.peek().key)) cursor.expected("a table");
  return qualified(cursor, "a table");
}

function source(cursor: Cursor, join: FromItem["join"]): FromItem {
  if (cursor.at("lateral")) cursor.unsupported("LATERAL");
  if (cursor.at("(") && !cursor.at("( select", "( with")) cursor.unsupported("This kind of FROM item");
  const table = cursor.at("(") ? undefined : tableName(cursor);
  const from = table?.name ?? cursor.parenthesized(() => query(cursor));
  const name = alias(cursor);
  if (cursor.at("(")) cursor.unsupported(name ? "A list of column aliases" : "A function in FROM");
  if (cursor.at("force", "use", "ignore", "tablesample", "partition"))
    cursor.unsupported("A table hint", "Leave it out.");
  return compact({ from, schema: table?.schema, alias: name, join });
}

export function sources(cursor: Cursor): FromItem[] {
  return joined(cursor, source(cursor, "inner"));
}

/** The first source, and all that are joined to it. */
export function joined(cursor: Cursor, first: FromItem): FromItem[] {
  const all = [first];
  for (let previous = first; ; all.push(previous)) {
    if (cursor.at("right", "full", "natural")) cursor.unsupported(`${cursor.peek().key.toUpperCase()} JOIN`);
    const word = cursor.take(",", "cross join", "join", "inner join", "straight_join", "left join", "left outer join");
    if (!word) return all;
    const next = source(cursor, word.startsWith("left") ? "left" : "inner");
    previous = compact({ ...next, on: joinCondition(cursor, previous, next) });
  }
}

function joinCondition(cursor: Cursor, left: FromItem, right: FromItem): Expr | undefined {
  if (cursor.at("on conflict", "on duplicate key")) return undefined;
  if (!cursor.take("using")) return clause(cursor, "on");
  return andAll(
    columnList(cursor).map((name) => binary(column(name, labelOf(left)), "=", column(name, labelOf(right)))),
  );
}

export function columnList(cursor: Cursor): string[] {
  return cursor.parenthesized(() => cursor.list(() => cursor.qualifiedName("a column")));
}

export function orderings(cursor: Cursor): Ordering[] {
  if (!cursor.take("order by")) return [];
  return cursor.list(() => {
    const expr = expression(cursor);
    const descending = cursor.take("asc", "desc") === "desc";
    const nulls = cursor.take("nulls") && (cursor.take("first", "last") ?? cursor.expected("FIRST or LAST"));
    return compact({ expr, descending, nulls });
  });
}

function paging(cursor: Cursor): { limit?: Expr; offset?: Expr } {
  let offset = offsetClause(cursor);
  let limit = cursor.take("limit all") ? undefined : clause(cursor, "limit");
  if (limit && cursor.take(",")) [offset, limit] = [limit, expression(cursor)];
  offset ??= offsetClause(cursor);
  if (cursor.take("fetch first", "fetch next")) {
    limit = cursor.at("row", "rows") ? literal(1) : expression(cursor);
    if (!cursor.take("row only", "rows only")) cursor.unsupported("This form of FETCH", "Use LIMIT.");
  }
  return { limit, offset };
}

function offsetClause(cursor: Cursor): Expr | undefined {
  const offset = clause(cursor, "offset");
  if (offset) cursor.take("row", "rows");
  return offset;
}

function rowLock(cursor: Cursor): RowLock | undefined {
  if (cursor.take("lock in share mode")) return { strength: "share", wait: "wait", of: [] };
  if (!cursor.take("for")) return undefined;
  const strength = cursor.take("update", "no key update", "share", "key share") ?? cursor.expected("UPDATE or SHARE");
  const of = cursor.take("of") ? cursor.list(() => cursor.qualifiedName("a table")) : [];
  const wait = cursor.take("skip locked", "nowait") ?? "wait";
  if (cursor.at("for")) cursor.unsupported("A second locking clause");
  return { strength, wait, of };
}
