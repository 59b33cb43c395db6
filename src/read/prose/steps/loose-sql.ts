import { unique } from "../../../model/collections.js";
import type { Expr, Statement } from "../../../model/sql.js";
import { binary, column, compact, literal, variable } from "../../../sql/build.js";
import { isPlainName } from "../../../sql/lexer.js";
import { SqlError } from "../../../sql/parse.js";
import { allExpressions, conjuncts, mapExpr, mapStatement, sameName } from "../../../sql/walk.js";
import { parseDraftSql } from "../language/draft-sql.js";
import { textsOf } from "../outline.js";
import type { Table } from "../schema.js";
import { ANY_ROW } from "../statements.js";
import { emitInsert } from "./inserts.js";
import { adopt } from "./objects.js";
import { countRows } from "./outcome.js";
import type { Reading } from "./reading.js";
import { keysOf, valueFor } from "./reads.js";
import { type Narrowing, Row } from "./row.js";

const VARIABLE_LIKE = /^[A-Z_]+$|[a-z][A-Z]|_id$|^(?:amount|qty|quantity|n|x)$/;

/** In `id = orderId`, the right side is a variable that was written without its colon. */
function withVariables(statement: Statement, table: Table): Statement {
  const isSimple = statement.kind === "insert" || statement.from.length <= (statement.kind === "select" ? 1 : 0);
  const asValue = (expr: Expr, left = ""): Expr => {
    if (!isSimple || expr.kind !== "column" || expr.table !== undefined || table.column(expr.name)) return expr;
    if (left === table.stateField && !/status|state/i.test(expr.name)) return literal(expr.name);
    // In a table whose columns are not all known, it may as well be one of them.
    if (table.open && !VARIABLE_LIKE.test(expr.name) && !sameName(expr.name, left)) return expr;
    return /^[A-Z_]{3,}$/.test(expr.name) ? literal(expr.name) : variable(expr.name);
  };
  const change = (expr: Expr): Expr =>
    expr.kind === "binary" && expr.left.kind === "column"
      ? { ...expr, right: asValue(expr.right, expr.left.name) }
      : expr;
  const mapped = mapStatement(statement, change);
  return mapped.kind === "update"
    ? { ...mapped, set: mapped.set.map((item) => ({ ...item, value: asValue(item.value, item.column) })) }
    : mapped;
}

const keyIn = (where: Expr | undefined): Map<string, Expr> => keysOf(where).key;

function emitStatement(reading: Reading, statement: Statement, table: Table): boolean {
  if (statement.kind === "insert") emitInsert(reading, table, statement);
  else if (statement.kind === "select") {
    const row = new Row(reading, table, keyIn(statement.where));
    const exists = statement.items.every(
      (item) => item.kind === "value" && item.expr.kind === "call" && item.expr.name === "count",
    );
    row.comesFrom(statement);
    if (exists) reading.focus.found = () => binary(row.listed(), ">", literal(0));
    else if (row.key.size > 0 || statement.limit)
      row.expectPresent(reading.emit(reading.mayRefuse(ANY_ROW, "needs row", "stop when a lookup finds no row")));
  } else {
    // A sketch leaves out the WHERE clause of the row that it has in hand.
    const where = statement.where ?? (reading.flow.isLiteral ? undefined : reading.focus.rows.get(table)?.where);
    if (!where && !reading.flow.isLiteral) return false;
    if (!reading.focus.rows.has(table) && keyIn(where).size > 0) new Row(reading, table, keyIn(where));
    reading.emit({ kind: "sql", statement: { ...statement, where } });
    countRows(reading, conjuncts(where).length > 1);
  }
  reading.focus.question = undefined;
  return true;
}

/** Reads SQL as drafts write it. Returns why it cannot. */
export function looseSql(reading: Reading, text: string): string | undefined {
  reading.literals.add(reading.span);
  const name = /\b(?:FROM|INTO|UPDATE)\s+(?:\w+\.)?[`"]?(\p{L}\w*)/iu.exec(text)?.[1];
  const baseName = (own: string, isTest: boolean): string => {
    const table = name === undefined ? undefined : adopt(reading, name, true);
    const held = table && reading.focus.rows.get(table);
    const unbound = (): Expr => (table ? valueFor(reading, table, own) : column(own));
    const value =
      held?.key.get(own) ??
      (held && table.key.includes(own) && isTest ? held.keyValue(own) : undefined) ??
      (isTest && reading.boundAs(own) ? variable(own) : unbound());
    return "name" in value && isPlainName(value.name) ? value.name : "value";
  };
  // `id = $1` and `id = $2` on one table are two rows.
  const nameOf = (own: string, isTest: boolean, placeholder: string): string => {
    const seen = reading.placeholders.get(`${name}.${own}`) ?? [];
    const isOther = isTest && /\bBEGIN\b/i.test(textsOf(reading.flow.nodes)[0] ?? "") && /\d/.test(placeholder);
    if (isOther) reading.placeholders.set(`${name}.${own}`, unique([...seen, placeholder]));
    const base = baseName(own, isTest);
    return isOther && seen.length > 0 && seen[0] !== placeholder ? `other_${base}` : base;
  };
  const statement = parseDraftSql(text, nameOf);
  if (statement instanceof SqlError) return statement.message;
  const from = statement.kind === "select" ? statement.from[0]?.from : statement.table;
  if (typeof from !== "string" || statement.with.length > 0) reading.emit({ kind: "sql", statement });
  else if (!emitStatement(reading, withVariables(statement, adopt(reading, from, true)), adopt(reading, from, true)))
    return "this SQL does not say which rows it changes";
  return undefined;
}

/** After the row was loaded, `version = :version` compares with the value that was read. */
function asRead(reading: Reading, table: Table, where: Expr): Expr {
  const row = reading.focus.rows.get(table);
  return mapExpr(where, (expr) => {
    if (expr.kind !== "binary" || expr.op !== "=" || expr.left.kind !== "column") return expr;
    const { name } = expr.left;
    if (!row?.loaded) return expr;
    const isOwn =
      expr.right.kind === "variable" && !row.key.has(name) && !/id$/i.test(name) && expr.right.name.includes(name);
    return isOwn ? { ...expr, right: row.value(name) } : expr;
  });
}

/** The clauses of SQL that a step quotes, read as the end of a statement on its table. */
export function looseClauses(reading: Reading, table: Table, fragment: string): Narrowing | undefined {
  if (/^INSERT IGNORE$/i.test(fragment)) return { onConflict: { target: [] } };
  const start = /^ON\b/i.test(fragment) ? `INSERT INTO ${table.name} VALUES (1)` : `SELECT 1 FROM ${table.name}`;
  const nameOf = (own: string): string => {
    const value = reading.boundAs(own) ? variable(own) : valueFor(reading, table, own);
    return value.kind === "variable" ? value.name : own;
  };
  const parsed = parseDraftSql(`${start} ${fragment.replace(/^(?=SKIP|NOWAIT)/i, "FOR UPDATE ")}`, nameOf);
  if (parsed instanceof SqlError) return undefined;
  const statement = withVariables(parsed, table);
  if (statement.kind === "insert") return { onConflict: statement.onConflict };
  const isOfTable = allExpressions(statement).every(
    (expr) => expr.kind !== "column" || table.open || table.column(expr.name),
  );
  if (statement.kind !== "select" || !isOfTable) return undefined;
  const { where, orderBy, lock } = statement;
  return compact({
    filter: where && asRead(reading, table, where),
    lock,
    orderBy: orderBy.length > 0 ? orderBy : undefined,
  });
}

export function looseCondition(reading: Reading, table: Table, sql: string): Expr | undefined {
  return looseClauses(reading, table, `WHERE ${sql}`)?.filter;
}
