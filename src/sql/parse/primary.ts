import type { CaseBranch, Expr } from "../../model/sql.js";
import { binary, column, compact, literal, NOW, variable } from "../build.js";
import { call } from "./call.js";
import type { Cursor } from "./cursor.js";
import { concatenation, expression } from "./expression.js";
import { cast, intervalFromText, unitNamed } from "./interval.js";
import { NEVER_A_VALUE, wordSet } from "./keywords.js";
import { atQuery, query } from "./select.js";

const CONSTANTS = new Map<string, Expr>([
  ["null", literal(null)],
  ["true", literal(true)],
  ["false", literal(false)],
  ["default", { kind: "default" }],
  ["current_timestamp", NOW],
  ["localtimestamp", NOW],
  ["current_date", cast(NOW, "date")],
]);
const TYPED_LITERALS = wordSet("date time timestamp timestamptz uuid json jsonb");

/** A value with no operator at its top. */
export function primary(cursor: Cursor): Expr {
  const token = cursor.peek();
  if (token.kind === "number") return numeric(cursor);
  if (token.kind === "string" || (token.kind === "quoted" && cursor.outsideSql)) return literal(cursor.next().value);
  // A dump of MySQL writes the character set before each text.
  if (/^_(utf8\w*|latin1|ascii)$/.test(token.key) && cursor.peek(1).kind === "string") {
    cursor.next();
    return literal(cursor.next().value);
  }
  if (cursor.at("pg_catalog .", "public .") && cursor.peek(3).key === "(") cursor.position += 2;
  if (token.kind === "variable") return variable(cursor.next().value);
  if (token.kind === "placeholder") cursor.expected("a value", "Give the parameter a name, as in `:id`.");
  if (token.key === "(") return cursor.parenthesized(() => grouped(cursor));
  if (token.kind === "word" && cursor.peek(1).key !== ".") return keyworded(cursor) ?? named(cursor);
  return named(cursor);
}

function numeric(cursor: Cursor): Expr {
  const value = Number(cursor.peek().value);
  if (!Number.isFinite(value)) cursor.fail("This number is too large.", "Write a smaller one.");
  cursor.next();
  return literal(value);
}

function grouped(cursor: Cursor): Expr {
  if (atQuery(cursor)) return { kind: "subquery", query: query(cursor) };
  const items = cursor.list(() => expression(cursor));
  return items.length === 1 && items[0] ? items[0] : { kind: "tuple", items };
}

function keyworded(cursor: Cursor): Expr | undefined {
  const { key } = cursor.peek();
  if (NEVER_A_VALUE.has(key) || cursor.at("order by", "group by")) cursor.expected("a value");
  if (cursor.take("case")) return caseExpression(cursor);
  if (cursor.at("array [", "array (")) cursor.unsupported("An array value");
  if (cursor.at("current_user", "current_time", "session_user")) cursor.unsupported(key.toUpperCase());
  if (atInterval(cursor)) return interval(cursor);
  if (cursor.at("exists (")) {
    cursor.next();
    return { kind: "exists", query: cursor.parenthesized(() => query(cursor)) };
  }
  if (cursor.peek(1).key === "(") return call(cursor);
  if (TYPED_LITERALS.has(key) && cursor.peek(1).kind === "string") {
    cursor.next();
    return cast(literal(cursor.next().value), key);
  }
  const constant = CONSTANTS.get(key);
  if (constant) cursor.next();
  return constant;
}

function named(cursor: Cursor): Expr {
  const parts = [cursor.name("a value")];
  if (cursor.outsideSql && cursor.at(".")) {
    cursor.fail("Outside SQL a name has no dot.", "Select the column first, then use its name or alias alone.");
  }
  while (cursor.take(".")) parts.push(cursor.name("a column"));
  if (cursor.at("(")) cursor.unsupported(`The function \`${parts.join(".")}\``);
  const [name = "", table] = parts.reverse();
  if (cursor.outsideSql) return { kind: "variable", name: name.toLowerCase() === "rows" ? "rows" : name, bare: true };
  return column(name, table?.toLowerCase() === "excluded" ? "excluded" : table);
}

function caseExpression(cursor: Cursor): Expr {
  const subject = cursor.at("when") ? undefined : expression(cursor);
  const branches: CaseBranch[] = [];
  do {
    cursor.expect("when");
    const when = expression(cursor);
    cursor.expect("then");
    branches.push({ when: subject ? binary(subject, "=", when) : when, result: expression(cursor) });
  } while (cursor.at("when"));
  const otherwise = cursor.take("else") ? expression(cursor) : undefined;
  cursor.expect("end");
  return compact({ kind: "case", branches, otherwise });
}

/** A column may be called `interval` too. */
function atInterval(cursor: Cursor): boolean {
  if (!cursor.at("interval")) return false;
  const { kind, key } = cursor.peek(1);
  if (kind === "word" || key === "-")
    return !NEVER_A_VALUE.has(key) && unitNamed(cursor.peek(key === "-" ? 3 : 2).key) !== undefined;
  return kind !== "end" && (kind !== "symbol" || key === "(");
}

function interval(cursor: Cursor): Expr {
  cursor.next();
  const written = cursor.nested(() => (cursor.peek().kind === "string" ? primary(cursor) : concatenation(cursor)));
  const text = written.kind === "literal" ? String(written.value) : undefined;
  const isNumber = text !== undefined && Number.isFinite(Number(text));
  if (text !== undefined && !isNumber) {
    return intervalFromText(text) ?? cursor.unsupported("This interval", "Write it as in `INTERVAL '30 minutes'`.");
  }
  if (isNumber && cursor.take("microsecond")) {
    return { kind: "interval", amount: literal(Number(text) / 1000), unit: "millisecond" };
  }
  const unit =
    unitNamed(cursor.peek().key) ?? cursor.expected("a unit of time", "Write it as in `INTERVAL 30 MINUTE`.");
  cursor.next();
  return { kind: "interval", amount: isNumber ? literal(Number(text)) : written, unit };
}
