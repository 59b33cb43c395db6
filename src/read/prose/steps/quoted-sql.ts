import type { Expr, Statement } from "../../../model/sql.js";
import { bare, binary, compact, literal, variable } from "../../../sql/build.js";
import { SqlError } from "../../../sql/parse/index.js";
import { isPlainName } from "../../../sql/parse/lexer.js";
import { allExpressions, conjuncts, mapExpr, mapStatement, sameName } from "../../../sql/walk.js";
import { parseDraftSql } from "../language/draft-sql.js";
import type { FlowBuilder } from "./builder.js";
import { keysOf } from "./reads.js";
import type { Narrowing } from "./row.js";
import type { KnownTable } from "./schema.js";
import { ANY_ROW } from "./statements.js";
import { emitInsert } from "./writes.js";

const VARIABLE_LIKE = /^[A-Z_]+$|[a-z][A-Z]|_id$|^(?:amount|qty|quantity|n|x)$/;

/** In `id = orderId`, the right side is a variable that was written without its colon. */
function withVariables(statement: Statement, table: KnownTable): Statement {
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

/** False for a write that does not say which rows it changes. */
function emitStatement(builder: FlowBuilder, statement: Statement, table: KnownTable): boolean {
  if (statement.kind === "insert") return emitInsert(builder, table, statement);
  const { key } = keysOf(statement.where);
  if (statement.kind === "select") {
    const row = builder.hold(table, key);
    row.comesFrom(statement);
    const [first] = statement.items;
    const count = first?.kind === "value" && first.expr.kind === "call" && first.expr.name === "count" && row.firstName;
    if (count) builder.latest.found = () => binary(bare(count), ">", literal(0));
    else if (key.size > 0 || statement.limit)
      row.expectPresent(builder.emit(builder.mayRefuse(ANY_ROW, "needs row", "stop when a lookup finds no row")));
    return true;
  }
  // A sketch leaves out the WHERE clause of the row that it has in hand.
  const where = statement.where ?? (builder.flow.isLiteral ? undefined : builder.rows.get(table)?.where);
  if (!where && !builder.flow.isLiteral) return false;
  if (!builder.rows.has(table) && key.size > 0) builder.hold(table, key);
  builder.emit({ kind: "sql", statement: { ...statement, where } });
  builder.countRows(conjuncts(where).length > 1);
  return true;
}

/** What a placeholder beside a column is called: the key of the row in hand, a value that was read, or a parameter. */
function placeholderName(builder: FlowBuilder, table: KnownTable | undefined, own: string, isTest: boolean): string {
  const held = table && builder.rows.get(table);
  const key = held?.key.get(own) ?? (isTest && table?.key.includes(own) ? held?.keyValue(own) : undefined);
  const value = key ?? (!table || (isTest && builder.boundAs(own)) ? variable(own) : builder.valueFor(table, own));
  return "name" in value && isPlainName(value.name) ? value.name : "value";
}

/** Reads SQL as drafts write it. Returns why it cannot. */
export function quotedSql(builder: FlowBuilder, text: string): string | undefined {
  const { placeholders, latest } = builder;
  builder.literals.add(builder.at.span);
  const name = /\b(?:FROM|INTO|UPDATE)\s+(?:\w+\.)?[`"]?(\p{L}\w*)/iu.exec(text)?.[1];
  const statement = parseDraftSql(text, (own, isTest, placeholder) => {
    const base = placeholderName(builder, name ? builder.adopt(name, true) : undefined, own, isTest);
    // In one transaction, `id = $1` and `id = $2` on one table are two rows.
    if (!isTest || !latest.inTransaction || !/\d/.test(placeholder)) return base;
    const first = placeholders.get(`${name}.${own}`) ?? placeholder;
    placeholders.set(`${name}.${own}`, first);
    return first === placeholder ? base : `other_${base}`;
  });
  if (statement instanceof SqlError) return statement.message;
  const from = statement.kind === "select" ? statement.from[0]?.from : statement.table;
  const table = typeof from === "string" && statement.with.length === 0 && builder.adopt(from, true);
  const isRead = table
    ? emitStatement(builder, withVariables(statement, table), table)
    : builder.emit({ kind: "sql", statement });
  return isRead ? undefined : "this SQL does not say which rows it changes";
}

/** After the row was loaded, `version = :version` compares with the value that was read. */
function asRead(builder: FlowBuilder, table: KnownTable, where: Expr): Expr {
  const row = builder.rows.get(table);
  return mapExpr(where, (expr) => {
    if (!row?.loaded || expr.kind !== "binary" || expr.op !== "=" || expr.left.kind !== "column") return expr;
    const { name } = expr.left;
    const isOwn =
      expr.right.kind === "variable" && !row.key.has(name) && !/id$/i.test(name) && expr.right.name.includes(name);
    return isOwn ? { ...expr, right: row.value(name) } : expr;
  });
}

/** The clauses of SQL that a step quotes, read as the end of a statement on its table. */
export function quotedClauses(builder: FlowBuilder, table: KnownTable, fragment: string): Narrowing | undefined {
  if (/^INSERT IGNORE$/i.test(fragment)) return { onConflict: { target: [] } };
  const start = /^ON\b/i.test(fragment) ? `INSERT INTO ${table.name} VALUES (1)` : `SELECT 1 FROM ${table.name}`;
  const text = `${start} ${fragment.replace(/^(?=SKIP|NOWAIT)/i, "FOR UPDATE ")}`;
  const parsed = parseDraftSql(text, (own) => placeholderName(builder, table, own, true));
  if (parsed instanceof SqlError) return undefined;
  const statement = withVariables(parsed, table);
  if (statement.kind === "insert") return { onConflict: statement.onConflict };
  const isKnown = (expr: Expr): unknown => expr.kind !== "column" || table.open || table.column(expr.name);
  if (statement.kind !== "select" || !allExpressions(statement).every(isKnown)) return undefined;
  const { where, orderBy, lock } = statement;
  return compact({ filter: where && asRead(builder, table, where), lock, orderBy: orderBy[0] && orderBy });
}
