import type {
  Assignment,
  Delete,
  Dialect,
  Expr,
  FromItem,
  Insert,
  Ordering,
  RowLock,
  Select,
  SelectItem,
  Statement,
  Update,
} from "../../model/sql.js";
import { NEVER_AN_ALIAS } from "../parse/keywords.js";
import { andAll } from "../walk.js";
import { nameIn, type PrintHooks, type PrintStyle, show, showKeyPart, showList } from "./expression.js";

export { type PrintHooks, printLiteral, printName } from "./expression.js";

/** The pieces of a statement in the order of its text; those that are absent are falsy. */
type Clauses = readonly (string | false | undefined)[];

function styleOf(dialect: Dialect, hooks: PrintHooks): PrintStyle {
  const style: PrintStyle = { ...hooks, dialect, query: (query) => statementText(query, style) };
  return style;
}

/** One line that parses back to the same tree. */
export function printStatement(statement: Statement, dialect: Dialect, hooks: PrintHooks = {}): string {
  return statementText(statement, styleOf(dialect, hooks));
}

/** A variable that was written without its colon is printed so. */
export function printExpr(expr: Expr, dialect?: Dialect, hooks: PrintHooks = {}): string {
  return show(expr, {
    ...styleOf(dialect ?? "postgres", hooks),
    outsideSql: dialect === undefined,
    bareVariables: true,
  });
}

/** One part of a key, in the parentheses that the database wants. */
export function printKeyPart(part: Expr, dialect: Dialect, hooks: PrintHooks = {}): string {
  return showKeyPart(part, styleOf(dialect, hooks));
}

/** A step's own expression, which no database will see. */
export function printStepExpr(expr: Expr, dialect: Dialect): string {
  return show(expr, { ...styleOf(dialect, {}), outsideSql: true, bareVariables: true });
}

function statementText(statement: Statement, style: PrintStyle): string {
  const common = statement.with.map(
    (table) => `${nameIn(style, table.name)} AS (${statementText(table.statement, style)})`,
  );
  return [common.length > 0 && `WITH ${common.join(", ")}`, ...clausesOf(statement, style)].filter(Boolean).join(" ");
}

function clausesOf(statement: Statement, style: PrintStyle): Clauses {
  if (statement.kind === "select") return select(statement, style);
  const clauses = statement.kind === "insert" ? insert(statement, style) : rowWrite(statement, style);
  return [...clauses, statement.returning.length > 0 && `RETURNING ${items(statement.returning, style)}`];
}

function clause(keyword: string, expr: Expr | undefined, style: PrintStyle): string | undefined {
  return expr && `${keyword} ${show(expr, style)}`;
}

function names(list: readonly string[], style: PrintStyle): string {
  return list.map((name) => nameIn(style, name)).join(", ");
}

function items(list: readonly SelectItem[], style: PrintStyle): string {
  const item = (one: SelectItem): string => {
    if (one.kind === "all") return one.table === undefined ? "*" : `${nameIn(style, one.table)}.*`;
    return show(one.expr, style) + (one.alias === undefined ? "" : ` AS ${nameIn(style, one.alias)}`);
  };
  return list.map(item).join(", ");
}

function tableIn(style: PrintStyle, table: string, schema: string | undefined): string {
  return (schema === undefined ? "" : `${nameIn(style, schema)}.`) + nameIn(style, table);
}

function relation({ from, schema, alias }: Omit<FromItem, "join">, style: PrintStyle, isWritten = false): string {
  const name = typeof from === "string" ? from : from.entries?.resource;
  const text = name === undefined ? `(${style.query(from as Select)})` : tableIn(style, name, schema);
  if (alias === undefined || (typeof from !== "string" && alias === name)) return text;
  const needsAs = NEVER_AN_ALIAS.has(alias.toLowerCase()) || (isWritten && style.dialect === "sqlite");
  return `${text} ${needsAs ? "AS " : ""}${nameIn(style, alias)}`;
}

function joins(sources: readonly FromItem[], style: PrintStyle): string {
  // A comma binds less tightly than JOIN, which would hide earlier tables from a later ON.
  const cross = sources.some((source) => source.on) ? " CROSS JOIN " : ", ";
  const join = ({ join, on, ...source }: FromItem): string => {
    const text = relation(source, style);
    if (join === "inner" && !on) return cross + text;
    return ` ${join === "left" ? "LEFT " : ""}JOIN ${text} ON ${on ? show(on, style) : "TRUE"}`;
  };
  return sources.map(join).join("");
}

function fromClause(keyword: string, [first, ...rest]: readonly FromItem[], style: PrintStyle): string | undefined {
  return first && `${keyword} ${relation(first, style)}${joins(rest, style)}`;
}

function orderClause(orderBy: readonly Ordering[], style: PrintStyle): string | false {
  const ordering = ({ expr, descending, nulls }: Ordering): string =>
    `${show(expr, style)}${descending ? " DESC" : ""}${nulls ? ` NULLS ${nulls.toUpperCase()}` : ""}`;
  return orderBy.length > 0 && `ORDER BY ${orderBy.map(ordering).join(", ")}`;
}

function lockClauses({ strength, of, wait }: RowLock, style: PrintStyle): Clauses {
  return [
    `FOR ${strength.toUpperCase()}`,
    of.length > 0 && `OF ${names(of, style)}`,
    wait !== "wait" && wait.toUpperCase(),
  ];
}

function select(query: Select, style: PrintStyle): Clauses {
  return [
    `${query.consistent ? "consistent " : ""}SELECT ${query.distinct ? "DISTINCT " : ""}${items(query.items, style)}`,
    fromClause("FROM", query.from, style),
    clause("WHERE", query.where, style),
    query.groupBy.length > 0 && `GROUP BY ${showList(query.groupBy, style)}`,
    clause("HAVING", query.having, style),
    orderClause(query.orderBy, style),
    clause("LIMIT", query.limit, style),
    clause("OFFSET", query.offset, style),
    ...(query.lock ? lockClauses(query.lock, style) : []),
  ];
}

function assignments(set: readonly Assignment[], style: PrintStyle, table?: string): string {
  const prefix = table === undefined ? "" : `${nameIn(style, table)}.`;
  return set.map(({ column, value }) => `${prefix}${nameIn(style, column)} = ${show(value, style)}`).join(", ");
}

function updated({ set, joinedSet = [] }: Update, style: PrintStyle, label: string | undefined): string {
  const own = set.length > 0 ? [assignments(set, style, label)] : [];
  return [...own, ...joinedSet.map((each) => assignments([each], style, each.label))].join(", ");
}

function insertedRows({ query, values }: Insert, style: PrintStyle): string {
  if (query) return style.query(query);
  if (values[0]?.length === 0) return style.dialect === "mysql" ? "() VALUES ()" : "DEFAULT VALUES";
  return `VALUES ${values.map((row) => `(${showList(row, style)})`).join(", ")}`;
}

function insert(statement: Insert, style: PrintStyle): Clauses {
  const { table, alias, columns, onConflict: conflict } = statement;
  // MySQL cannot say a condition on the conflict; dropping it would change the statement.
  const mysql = style.dialect === "mysql" && !conflict?.where && !conflict?.targetWhere;
  const head = [
    `${conflict?.replaces ? "REPLACE" : "INSERT"} ${mysql && conflict && !conflict.set ? "IGNORE " : ""}INTO ${tableIn(style, table, statement.schema)}`,
    alias !== undefined && `AS ${nameIn(style, alias)}`,
    columns.length > 0 && `(${names(columns, style)})`,
    insertedRows(statement, style),
  ];
  if (!conflict || conflict.replaces) return head;
  if (mysql) return [...head, conflict.set && `ON DUPLICATE KEY UPDATE ${assignments(conflict.set, style)}`];
  return [
    ...head,
    "ON CONFLICT",
    conflict.constraint !== undefined && `ON CONSTRAINT ${nameIn(style, conflict.constraint)}`,
    conflict.target.length > 0 &&
      `(${conflict.targetParts?.map((part) => showKeyPart(part, style)).join(", ") ?? names(conflict.target, style)})`,
    clause("WHERE", conflict.targetWhere, style),
    conflict.set ? `DO UPDATE SET ${assignments(conflict.set, style)}` : "DO NOTHING",
    clause("WHERE", conflict.where, style),
  ];
}

function rowWrite(statement: Update | Delete, style: PrintStyle): Clauses {
  const { table, alias, from } = statement;
  const joinsFirst =
    from.length > 0 && (style.dialect === "mysql" || from[0]?.join === "left" || "joinedSet" in statement);
  const label = joinsFirst ? (alias ?? table) : undefined;
  const target =
    relation({ from: table, schema: statement.schema, alias }, style, true) + (joinsFirst ? joins(from, style) : "");
  return [
    statement.kind === "update"
      ? `UPDATE ${target} SET ${updated(statement, style, label)}`
      : `DELETE ${label === undefined ? "" : `${nameIn(style, label)} `}FROM ${target}`,
    !joinsFirst && fromClause(statement.kind === "update" ? "FROM" : "USING", from, style),
    clause("WHERE", joinsFirst || !from[0]?.on ? statement.where : andAll([from[0].on, statement.where]), style),
    orderClause(statement.orderBy, style),
    clause("LIMIT", statement.limit, style),
  ];
}
