import type {
  Assignment,
  CommonTable,
  Delete,
  Expr,
  Insert,
  OnConflict,
  SelectItem,
  Statement,
  Update,
} from "../../model/sql.js";
import { column, compact } from "../build.js";
import { labelOf, mapExpr, sameName } from "../walk.js";
import { type Cursor, qualified } from "./cursor.js";
import { expression } from "./expression.js";
import { keyOn, keyParts } from "./key-parts.js";
import { wordSet } from "./keywords.js";
import {
  alias,
  atQuery,
  clause,
  columnList,
  joined,
  orderings,
  query,
  select,
  selectItems,
  sources,
  tableName,
} from "./select.js";

/** The first words of statements that are valid and are not simulated. */
export const OTHER_STATEMENTS = wordSet(`merge replace upsert truncate create alter drop refresh copy
  notify listen vacuum analyze explain grant revoke declare prepare execute exec do`);

export function statement(cursor: Cursor): Statement {
  const { outsideSql } = cursor;
  cursor.outsideSql = false;
  const parsed = cursor.nested(() => afterCommonTables(cursor, commonTables(cursor)));
  cursor.outsideSql = outsideSql;
  return parsed;
}

function afterCommonTables(cursor: Cursor, common: readonly CommonTable[]): Statement {
  if (cursor.take("consistent select")) return { ...select(cursor, common), consistent: true };
  if (cursor.take("select")) return select(cursor, common);
  if (cursor.take("insert or replace") || (cursor.at("replace into") && cursor.take("replace")))
    return replacing(insert(cursor, common));
  if (cursor.take("insert")) return insert(cursor, common);
  if (cursor.take("update")) return update(cursor, common);
  if (cursor.take("delete")) return deletion(cursor, common);
  const { key } = cursor.peek();
  if (OTHER_STATEMENTS.has(key) || cursor.at("lock", "set", "call", "values")) cursor.unsupported(key.toUpperCase());
  if (cursor.at("( select")) cursor.unsupported("A query in parentheses");
  return cursor.expected("SELECT, INSERT, UPDATE or DELETE");
}

function commonTables(cursor: Cursor): CommonTable[] {
  if (!cursor.take("with")) return [];
  if (cursor.at("recursive")) cursor.unsupported("WITH RECURSIVE");
  return cursor.list(() => {
    const name = cursor.name("a name");
    if (cursor.at("(")) cursor.unsupported("A list of column aliases", "Name the columns with AS inside the query.");
    cursor.expect("as");
    cursor.take("materialized", "not materialized");
    return { name, statement: cursor.parenthesized(() => statement(cursor)) };
  });
}

function returning(cursor: Cursor): SelectItem[] {
  return cursor.take("returning") ? selectItems(cursor) : [];
}

/** An assignment, with the table that it is written with. */
type Labelled = Assignment & { readonly label?: string };

function labelledAssignments(cursor: Cursor): Labelled[] {
  return cursor.list(() => (cursor.at("(") ? rowAssignment(cursor) : [assignment(cursor)])).flat();
}

function assignments(cursor: Cursor): Assignment[] {
  return labelledAssignments(cursor).map(({ column, value }) => ({ column, value }));
}

function assignment(cursor: Cursor): Labelled {
  const { name, schema: label } = qualified(cursor, "a column");
  cursor.expect("=", `Write \`${name} = VALUE\`.`);
  return { column: name, value: expression(cursor), label };
}

function rowAssignment(cursor: Cursor): Assignment[] {
  const names = columnList(cursor);
  cursor.expect("=");
  const row = expression(cursor);
  if (row.kind !== "tuple" || row.items.length !== names.length) cursor.unsupported("Assigning a whole row");
  return row.items.map((value, index) => ({ column: names[index] ?? "", value }));
}

/** To all but the engine, REPLACE is an upsert on any key that sets every column. */
function replacing(statement: Insert): Insert {
  const set = statement.columns.map((name) => ({ column: name, value: column(name, "excluded") }));
  return { ...statement, onConflict: { target: [], set, replaces: true } };
}

function insert(cursor: Cursor, common: readonly CommonTable[]): Insert {
  const ignore = cursor.take("ignore", "or ignore");
  if (!cursor.take("or abort") && cursor.at("or")) cursor.unsupported("This INSERT OR", "Use ON CONFLICT.");
  cursor.take("into");
  const { name: table, schema } = tableName(cursor);
  const name = cursor.at("as") ? alias(cursor) : undefined;
  const rows = insertedRows(cursor);
  const rowAlias = cursor.at("as") ? alias(cursor) : undefined;
  if (rowAlias && cursor.at("(")) cursor.unsupported("A list of column aliases");
  const onConflict = conflictClause(cursor, rowAlias) ?? (ignore && { target: [] });
  return compact({
    kind: "insert",
    with: common,
    table,
    schema,
    alias: name,
    ...rows,
    onConflict,
    returning: returning(cursor),
  });
}

function insertedRows(cursor: Cursor): Pick<Insert, "columns" | "values" | "query"> {
  if (cursor.take("default values", "( ) values ( )")) return { columns: [], values: [[]] };
  if (cursor.take("set")) {
    const set = assignments(cursor);
    return { columns: set.map((item) => item.column), values: [set.map((item) => item.value)] };
  }
  const columns = cursor.at("(") && !cursor.at("( select") ? columnList(cursor) : [];
  if (atQuery(cursor)) return { columns, values: [], query: query(cursor) };
  if (cursor.at("( select")) return { columns, values: [], query: cursor.parenthesized(() => query(cursor)) };
  if (!cursor.take("values", "value")) cursor.expected("VALUES or SELECT");
  return { columns, values: cursor.list(() => valuesRow(cursor, columns.length)) };
}

function valuesRow(cursor: Cursor, width: number): Expr[] {
  const row = cursor.parenthesized(() => cursor.list(() => expression(cursor)));
  if (width > 0 && row.length !== width) {
    cursor.fail(
      `The columns and the values differ in number: ${width} and ${row.length}.`,
      "Give one value for each column.",
    );
  }
  return row;
}

function conflictClause(cursor: Cursor, rowAlias: string | undefined): OnConflict | undefined {
  if (cursor.take("on duplicate key update")) {
    const asExcluded = (expr: Expr): Expr =>
      expr.kind === "column" && rowAlias && expr.table?.toLowerCase() === rowAlias.toLowerCase()
        ? column(expr.name, "excluded")
        : expr;
    return {
      target: [],
      set: assignments(cursor).map((item) => ({ ...item, value: mapExpr(item.value, asExcluded) })),
    };
  }
  if (!cursor.take("on conflict")) return undefined;
  const constraint = cursor.take("on constraint") && cursor.name("the constraint's name");
  const { columns: target, parts: targetParts } = keyOn(cursor.at("(") ? keyParts(cursor, true) : []);
  const head = { target, targetParts, constraint, targetWhere: clause(cursor, "where") };
  if (cursor.take("do nothing")) return compact(head);
  cursor.expect("do update set", "Write `DO NOTHING` or `DO UPDATE SET ...`.");
  return compact({ ...head, set: assignments(cursor), where: clause(cursor, "where") });
}

/** The table that is written, with the tables that MySQL joins to it. */
function target(cursor: Cursor): Pick<Update, "table" | "schema" | "alias" | "from"> {
  if (cursor.at("ignore")) cursor.unsupported("IGNORE on this statement");
  const { name: table, schema } = tableName(cursor);
  const name = alias(cursor);
  return { table, schema, alias: name, from: joined(cursor, { from: table, alias: name, join: "inner" }).slice(1) };
}

function writeTail(cursor: Cursor): Pick<Update, "where" | "orderBy" | "limit" | "returning"> {
  if (cursor.at("where current of")) cursor.unsupported("A cursor");
  const where = clause(cursor, "where");
  return { where, orderBy: orderings(cursor), limit: clause(cursor, "limit"), returning: returning(cursor) };
}

function update(cursor: Cursor, common: readonly CommonTable[]): Update {
  const head = target(cursor);
  cursor.expect("set");
  const all = labelledAssignments(cursor);
  const isOwn = ({ label }: Labelled): boolean => label === undefined || sameName(label, head.alias ?? head.table);
  const set = all.filter(isOwn).map(({ column, value }) => ({ column, value }));
  const joinedSet = all.filter((each) => !isOwn(each)).map((each) => ({ ...each, label: each.label ?? "" }));
  for (const { label } of joinedSet) {
    if (!head.from.some((source) => typeof source.from === "string" && sameName(labelOf(source), label)))
      cursor.unsupported(`Setting a column of \`${label}\``, "Name a table that stands before SET.");
  }
  const from = cursor.take("from") ? [...head.from, ...sources(cursor)] : head.from;
  const sets = { set, ...(joinedSet.length > 0 && { joinedSet }) };
  return compact({ kind: "update", with: common, ...head, from, ...sets, ...writeTail(cursor) });
}

function deletion(cursor: Cursor, common: readonly CommonTable[]): Delete {
  if (cursor.peek(1).key === ",") cursor.unsupported("Deleting from several tables");
  const victim = cursor.atName() && cursor.peek(1).key === "from" ? cursor.next().value.toLowerCase() : undefined;
  cursor.expect("from");
  const head = target(cursor);
  if (victim && victim !== (head.alias ?? head.table).toLowerCase()) cursor.unsupported("Deleting from a joined table");
  const from = cursor.take("using") ? [...head.from, ...sources(cursor)] : head.from;
  return compact({ kind: "delete", with: common, ...head, from, ...writeTail(cursor) });
}
