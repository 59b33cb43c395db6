import type { Expr, IntervalUnit } from "../../model/sql.js";
import { bare, binary, call as called, column, literal, NOW, UUID } from "../build.js";
import { functionNamed } from "../functions.js";
import { withoutCasts } from "../walk.js";
import type { Cursor } from "./cursor.js";
import { expression } from "./expression.js";
import { cast, unitNamed } from "./interval.js";
import { datetime, strftime, unixepoch } from "./sqlite-time.js";
import { parseType } from "./types.js";

function nextArgument(cursor: Cursor): Expr {
  cursor.expect(",");
  return expression(cursor);
}

function castCall(cursor: Cursor): Expr {
  const operand = expression(cursor);
  cursor.expect("as");
  return cast(operand, parseType(cursor));
}

function ifCall(cursor: Cursor): Expr {
  const branch = { when: expression(cursor), result: nextArgument(cursor) };
  return { kind: "case", branches: [branch], otherwise: nextArgument(cursor) };
}

function makeInterval(cursor: Cursor): Expr {
  const unit = unitNamed(cursor.next().key);
  if (!unit || !cursor.take("=>", ":=")) cursor.unsupported("This interval");
  return { kind: "interval", amount: expression(cursor), unit };
}

function days(amount: Expr): Expr {
  return amount.kind === "interval" ? amount : { kind: "interval", amount, unit: "day" };
}

function unitWord(cursor: Cursor): IntervalUnit {
  return unitNamed(cursor.next().key) ?? cursor.unsupported("This unit of time");
}

function timestampAdd(cursor: Cursor): Expr {
  const unit = unitWord(cursor);
  const amount = nextArgument(cursor);
  return binary(nextArgument(cursor), "+", { kind: "interval", amount, unit });
}

function extract(cursor: Cursor): Expr {
  const field = literal(cursor.next().value.toLowerCase());
  cursor.expect("from");
  return withKnownUnit(cursor, called("date_part", field, expression(cursor)));
}

function inUtc(cursor: Cursor): Expr {
  const zone = withoutCasts(expression(cursor));
  if (zone.kind !== "literal" || !/^utc$/i.test(String(zone.value))) cursor.unsupported("A time zone other than UTC");
  return nextArgument(cursor);
}

const TIME_FIELDS: Readonly<Record<string, RegExp>> = {
  date_trunc: /^(second|minute|hour|day|week|month|quarter|year)$/i,
  date_part: /^(epoch|second|minute|hour|day|dow|isodow|month|quarter|year)$/i,
};

function withKnownUnit(cursor: Cursor, expr: Expr): Expr {
  const fields = expr.kind === "call" && Object.hasOwn(TIME_FIELDS, expr.name) && TIME_FIELDS[expr.name];
  if (!fields) return expr;
  const [field, ...rest] = expr.args;
  const unit = field && withoutCasts(field);
  if (unit?.kind !== "literal" || !fields.test(String(unit.value))) cursor.unsupported("This unit of time");
  return { ...expr, args: [literal(String(unit.value).toLowerCase()), ...rest] };
}

/** SQLite's way to make an id: `hex(randomblob(16))`. */
function randomHex(cursor: Cursor): Expr {
  if (!cursor.take("randomblob")) cursor.unsupported("The function `hex`", "Pass its result as a parameter.");
  cursor.parenthesized(() => expression(cursor));
  return UUID;
}

/** Calls that are another kind of expression in the tree. Each reads what stands between the parentheses. */
const REWRITTEN = new Map<string, (cursor: Cursor) => Expr>([
  ["cast", castCall],
  ["if", ifCall],
  ["iif", ifCall],
  ["make_interval", makeInterval],
  ["date", (cursor) => cast(datetime(cursor), "date")],
  ["curdate", () => cast(NOW, "date")],
  ["date_add", (cursor) => binary(expression(cursor), "+", nextArgument(cursor))],
  ["date_sub", (cursor) => binary(expression(cursor), "-", nextArgument(cursor))],
  ["adddate", (cursor) => binary(expression(cursor), "+", days(nextArgument(cursor)))],
  ["subdate", (cursor) => binary(expression(cursor), "-", days(nextArgument(cursor)))],
  ["timestampadd", timestampAdd],
  [
    "timestampdiff",
    (cursor) => called("timestampdiff", literal(unitWord(cursor)), nextArgument(cursor), nextArgument(cursor)),
  ],
  ["extract", extract],
  ...["year", "month", "day", "hour", "minute"].map(
    (unit) => [unit, (cursor: Cursor) => called("date_part", literal(unit), expression(cursor))] as const,
  ),
  ["timezone", inUtc],
  ["isnull", (cursor) => ({ kind: "isNull", operand: expression(cursor), negated: false })],
  ["row_count", () => bare("rows")],
  ["changes", () => bare("rows")],
  ["datetime", datetime],
  ["unixepoch", unixepoch],
  ["strftime", strftime],
  ["hex", randomHex],
  ["values", (cursor) => column(cursor.name("a column"), "excluded")],
  ["row", (cursor) => ({ kind: "tuple", items: cursor.list(() => expression(cursor)) })],
]);

export function call(cursor: Cursor): Expr {
  const { key, value } = cursor.peek();
  const rewrite = REWRITTEN.get(key);
  if (rewrite) {
    cursor.next();
    return cursor.parenthesized(() => rewrite(cursor));
  }
  const known =
    functionNamed(key) ?? cursor.unsupported(`The function \`${value}\``, "Pass its result as a parameter.");
  if (known.aggregate && cursor.outsideSql) {
    cursor.fail(
      `\`${value}\` works only inside a query.`,
      "Select it with an alias first, or use `least` or `greatest`.",
    );
  }
  cursor.next();
  const { args, distinct } = cursor.parenthesized(() => argumentsOf(cursor, known.name));
  const [fewest, most] = known.arity;
  if (args.length < fewest || args.length > most) {
    if (known.hasOtherForms) cursor.unsupported(`This form of \`${value}\``);
    cursor.fail(
      `\`${value}\` cannot take ${args.length} arguments.`,
      `Give it ${args.length < fewest ? fewest : most}.`,
    );
  }
  const kept = known.aggregate && cursor.take("filter (") ? filtered(cursor, args[0] ?? literal(1)) : args;
  if (cursor.at("over")) cursor.unsupported("A window function");
  return withKnownUnit(cursor, { kind: "call", name: known.name, args: kept, ...(distinct && { distinct }) });
}

function argumentsOf(cursor: Cursor, name: string): { args: Expr[]; distinct: boolean } {
  // `count(*)` has no arguments, and the precision in `now(6)` changes nothing here.
  if ((name === "count" && cursor.at("*")) || (name === "now" && cursor.peek().kind === "number")) cursor.next();
  const distinct = cursor.take("distinct") !== undefined;
  if (name === "trim") cursor.take("both from");
  if (name === "trim" && cursor.at("both", "leading", "trailing")) cursor.unsupported("This form of `trim`");
  const args = cursor.at(")") ? [] : cursor.list(() => expression(cursor));
  while (name === "substr" && cursor.take("from", "for")) args.push(expression(cursor));
  return { args, distinct };
}

/** Aggregates skip NULL, so a filter is a CASE around the argument. */
function filtered(cursor: Cursor, result: Expr): Expr[] {
  cursor.expect("where");
  const when = expression(cursor);
  cursor.expect(")");
  return [{ kind: "case", branches: [{ when, result }] }];
}
