import type { BinaryOperator, Expr } from "../../model/sql.js";
import { binary, call, literal, not } from "../build.js";
import type { Cursor } from "./cursor.js";
import { cast, product } from "./interval.js";
import { wordSet } from "./keywords.js";
import { primary } from "./primary.js";
import { atQuery, query } from "./select.js";
import { parseType } from "./types.js";

const COMPARISONS = new Map<string, BinaryOperator>([
  ...(["=", "<>", "<", "<=", ">", ">="] as const).map((op) => [op, op] as const),
  ["==", "="],
  ["!=", "<>"],
  ["<=>", "is not distinct from"],
]);

const OTHER_OPERATORS = wordSet(`-> ->> #> #>> @@ ~ ~* !~ !~* & | ^ << >> regexp rlike similar xor collate
  escape`);

export function expression(cursor: Cursor): Expr {
  return cursor.nested(() => chain(cursor, ["or"], conjunction));
}

function chain(cursor: Cursor, operators: readonly BinaryOperator[], operand: (cursor: Cursor) => Expr): Expr {
  let left = operand(cursor);
  for (let op = takeOperator(cursor, operators); op; op = takeOperator(cursor, operators)) {
    cursor.countOperator();
    const right = operand(cursor);
    left = op === "*" ? product(left, right) : binary(left, op, right);
  }
  return left;
}

function takeOperator(cursor: Cursor, operators: readonly BinaryOperator[]): BinaryOperator | undefined {
  if (cursor.outsideSql && operators.includes("and") && cursor.take("&&")) return "and";
  return cursor.take(...operators);
}

function conjunction(cursor: Cursor): Expr {
  return chain(cursor, ["and"], negation);
}

function negation(cursor: Cursor): Expr {
  return cursor.take("not", "!") ? not(cursor.nested(() => negation(cursor))) : predicate(cursor);
}

function predicate(cursor: Cursor): Expr {
  let left = concatenation(cursor);
  for (let tested = test(cursor, left); tested; tested = test(cursor, left)) {
    cursor.countOperator();
    left = tested;
  }
  const { key, kind } = cursor.peek(cursor.at("not") ? 1 : 0);
  if (OTHER_OPERATORS.has(key) || cursor.at("at time zone")) {
    cursor.unsupported(`The operator \`${key === "at" ? "AT TIME ZONE" : key.toUpperCase()}\``);
  }
  if (kind === "placeholder" && cursor.peek().value === "?") cursor.unsupported("The operator `?`");
  return left;
}

function test(cursor: Cursor, left: Expr): Expr | undefined {
  const comparison = COMPARISONS.get(cursor.peek().key);
  if (comparison) {
    cursor.next();
    return cursor.at("any (", "some (", "all (")
      ? quantified(cursor, left, comparison)
      : binary(left, comparison, concatenation(cursor));
  }
  if (cursor.take("overlaps")) return overlapping(cursor, left, concatenation(cursor));
  if (cursor.take("is")) return isTest(cursor, left);
  const phrase = cursor.take("in", "not in", "between", "not between", "like", "not like", "ilike", "not ilike");
  if (!phrase) return undefined;
  const negated = phrase.startsWith("not");
  if (phrase.endsWith("in")) return cursor.parenthesized(() => membership(cursor, left, negated));
  const tested = phrase.endsWith("between")
    ? between(cursor, left)
    : binary(left, phrase.endsWith("ilike") ? "ilike" : "like", concatenation(cursor));
  return negated ? not(tested) : tested;
}

/** `(a, b) OVERLAPS (c, d)`. Periods that start together overlap even when one has no length. */
function overlapping(cursor: Cursor, left: Expr, right: Expr): Expr {
  const [a, b, c, d] = [left, right].flatMap((side) =>
    side.kind === "tuple" && side.items.length === 2 ? side.items : [],
  );
  if (!a || !b || !c || !d) return cursor.unsupported("This form of OVERLAPS");
  const [first, second] = [
    b.kind === "interval" ? binary(a, "+", b) : b,
    d.kind === "interval" ? binary(c, "+", d) : d,
  ];
  return binary(binary(binary(a, "<", second), "and", binary(c, "<", first)), "or", binary(a, "=", c));
}

function between(cursor: Cursor, operand: Expr): Expr {
  const low = concatenation(cursor);
  cursor.expect("and");
  return { kind: "between", operand, low, high: concatenation(cursor) };
}

function isTest(cursor: Cursor, operand: Expr): Expr {
  const negated = cursor.take("not") !== undefined;
  if (cursor.take("null", "unknown")) return { kind: "isNull", operand, negated };
  if (cursor.take("distinct from")) {
    return binary(operand, negated ? "is not distinct from" : "is distinct from", concatenation(cursor));
  }
  const truth = cursor.take("true", "false") ?? cursor.expected("NULL, TRUE or FALSE", "Compare values with `=`.");
  return binary(operand, negated ? "is distinct from" : "is not distinct from", literal(truth === "true"));
}

function membership(cursor: Cursor, operand: Expr, negated: boolean): Expr {
  if (atQuery(cursor)) return { kind: "inQuery", operand, query: query(cursor), negated };
  return { kind: "in", operand, list: cursor.list(() => expression(cursor)), negated };
}

/** `= ANY (...)` is IN, and `<> ALL (...)` is NOT IN. */
function quantified(cursor: Cursor, operand: Expr, op: BinaryOperator): Expr {
  const negated = cursor.next().key === "all";
  if (op !== (negated ? "<>" : "=")) cursor.unsupported(`\`${op} ${negated ? "ALL" : "ANY"}\``);
  return cursor.parenthesized(() => {
    if (atQuery(cursor)) return membership(cursor, operand, negated);
    if (cursor.peek().kind === "variable") {
      const list = [primary(cursor)];
      if (cursor.take("::")) parseType(cursor);
      return { kind: "in", operand, list, negated, isAny: true };
    }
    // Dumps put the array in parentheses, and cast it after them.
    const isWrapped = cursor.take("( array [");
    if (!isWrapped && !cursor.take("array ["))
      cursor.unsupported("An array value", "List the values: `IN (:first, :second)`.");
    const tested = membership(cursor, operand, negated);
    cursor.expect(isWrapped ? "] )" : "]");
    if (cursor.take("::")) parseType(cursor);
    return tested;
  });
}

/** An expression with no comparison or logic at its top, as after DEFAULT. */
export function concatenation(cursor: Cursor): Expr {
  const left = chain(cursor, ["||"], sum);
  const op = cursor.outsideSql ? undefined : cursor.take("&&", "@>", "<@");
  if (!op) return left;
  const right = chain(cursor, ["||"], sum);
  // Arrays and JSON have these operators too. What meets a column that is no range is caught once types are known.
  return op === "<@" ? binary(right, "@>", left) : binary(left, op, right);
}

function sum(cursor: Cursor): Expr {
  return chain(cursor, ["+", "-"], term);
}

function term(cursor: Cursor): Expr {
  let left = chain(cursor, ["*", "/", "%"], signed);
  while (cursor.take("div")) {
    cursor.countOperator();
    left = call("div", left, signed(cursor));
  }
  return left;
}

function signed(cursor: Cursor): Expr {
  const sign = cursor.take("-", "+");
  if (!sign) return postfixed(cursor);
  const isNumber = cursor.peek().kind === "number";
  const operand = cursor.nested(() => signed(cursor));
  if (sign === "+") return operand;
  return isNumber && operand.kind === "literal"
    ? literal(0 - Number(operand.value))
    : { kind: "unary", op: "-", operand };
}

function postfixed(cursor: Cursor): Expr {
  let operand = primary(cursor);
  while (cursor.take("::")) {
    cursor.countOperator();
    operand = cast(operand, parseType(cursor));
  }
  // Every time is in UTC here.
  if (cursor.at("at time zone") && /^utc$/i.test(cursor.peek(3).value)) cursor.position += 4;
  if (cursor.at("[") && !cursor.outsideSql) cursor.unsupported("An array subscript");
  return operand;
}
