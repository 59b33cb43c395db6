/** SQL's conditions and values in MongoDB's query language, with SQL's meaning for NULL. */

import { type BinaryOperator, type ComparisonOperator, type Expr, MIRRORED, OPPOSITES } from "../../model/sql.js";
import { binary } from "../build.js";
import { isGiven } from "../known-values.js";
import { conjuncts, withoutCasts } from "../walk.js";

export type MongoDocument = Readonly<Record<string, unknown>>;

/** Stands in for the parts of a statement that use no column: their values, or their text. */
export interface Givens {
  value(expr: Expr): unknown;
  /** What `IN (...)` looks among. */
  list(items: readonly Expr[]): unknown;
}

/** Thrown for what MongoDB's language has no words for. */
export class Untranslatable extends Error {}

export const COMPARISONS: Readonly<Record<ComparisonOperator, string>> = {
  "=": "$eq",
  "<>": "$ne",
  "<": "$lt",
  "<=": "$lte",
  ">": "$gt",
  ">=": "$gte",
};
const OPERATORS: Readonly<Partial<Record<BinaryOperator, string>>> = {
  "+": "$add",
  "-": "$subtract",
  "*": "$multiply",
  "%": "$mod",
  "||": "$concat",
};
const FUNCTIONS = new Map(
  Object.entries({ coalesce: "$ifNull", greatest: "$max", least: "$min", abs: "$abs", floor: "$floor", ceil: "$ceil" }),
);

/** Undefined where MongoDB's language has no words for it. */
export function translated<Result>(translate: () => Result): Result | undefined {
  try {
    return translate();
  } catch (error) {
    if (error instanceof Untranslatable) return undefined;
    throw error;
  }
}

export function fieldName(name: string): string {
  if (/^\$|[.\0]/.test(name)) throw new Untranslatable(`${name} cannot be the name of a field`);
  return name;
}

export function isComparison(op: BinaryOperator): op is ComparisonOperator {
  return Object.hasOwn(COMPARISONS, op);
}

/** The condition that is true where this one is false. Neither is where it is NULL. */
function opposite(expr: Expr): Expr {
  if (expr.kind === "unary" && expr.op === "not") return expr.operand;
  if (expr.kind === "isNull" || expr.kind === "in") return { ...expr, negated: !expr.negated };
  if (expr.kind !== "binary") return binary(expr, "=", { kind: "literal", value: false });
  const { left, op, right } = expr;
  if (op === "and" || op === "or") return binary(opposite(left), op === "and" ? "or" : "and", opposite(right));
  if (op === "is distinct from") return binary(left, "is not distinct from", right);
  const other = op === "is not distinct from" ? "is distinct from" : OPPOSITES[op];
  if (!other) throw new Untranslatable(`NOT cannot be put before ${op.toUpperCase()}`);
  return binary(left, other, right);
}

/** The same condition, made only of AND, OR, comparisons, IS NULL and IN. */
export function plain(expr: Expr): Expr {
  if (expr.kind === "unary" && expr.op === "not") return plain(opposite(plain(expr.operand)));
  if (expr.kind === "between")
    return binary(binary(expr.operand, ">=", expr.low), "and", binary(expr.operand, "<=", expr.high));
  const isTest = expr.kind === "binary" || expr.kind === "isNull" || expr.kind === "in";
  return isTest ? expr : binary(expr, "=", { kind: "literal", value: true });
}

/** A value, as an aggregation expression. */
export function computed(written: Expr, givens: Givens): unknown {
  const expr = withoutCasts(written);
  const of = (part: Expr): unknown => computed(part, givens);
  if (isGiven(written)) {
    const value = givens.value(written);
    return typeof value === "string" ? { $literal: value } : value;
  }
  if (expr.kind === "column") return `$${fieldName(expr.name)}`;
  if (expr.kind === "unary" && expr.op === "-") return { $subtract: [0, of(expr.operand)] };
  if (expr.kind === "case") {
    const branches = expr.branches.map(({ when, result }) => ({ case: holds(when, givens), [THEN]: of(result) }));
    return { $switch: { branches, default: expr.otherwise ? of(expr.otherwise) : null } };
  }
  const operator = expr.kind === "binary" ? OPERATORS[expr.op] : expr.kind === "call" && FUNCTIONS.get(expr.name);
  if (operator && expr.kind === "binary") return { [operator]: [of(expr.left), of(expr.right)] };
  if (operator && expr.kind === "call") return { [operator]: expr.args.map(of) };
  if (expr.kind === "call" || (expr.kind === "binary" && expr.op === "/") || "query" in expr)
    throw new Untranslatable(`${expr.kind === "call" ? `${expr.name}()` : "an expression"} is not sent to MongoDB`);
  return holds(expr, givens);
}

const THEN = "then";

/** Whether a condition is true, as an aggregation expression. */
export function holds(written: Expr, givens: Givens): unknown {
  const expr = plain(written);
  const isThere = (value: unknown): unknown => ({ $gt: [value, null] });
  if (expr.kind === "isNull") return { [expr.negated ? "$gt" : "$lte"]: [computed(expr.operand, givens), null] };
  if (expr.kind === "in") {
    const operand = computed(expr.operand, givens);
    const among = { $in: [operand, { $literal: givens.list(expr.list) }] };
    return { $and: [isThere(operand), expr.negated ? { $not: [among] } : among] };
  }
  if (expr.kind === "binary" && (expr.op === "and" || expr.op === "or"))
    return { [`$${expr.op}`]: [holds(expr.left, givens), holds(expr.right, givens)] };
  if (expr.kind !== "binary" || !isComparison(expr.op)) throw new Untranslatable("a condition is not sent to MongoDB");
  const sides = [expr.left, expr.right].map((side) => computed(side, givens));
  const open = sides.filter(
    (side) => side === null || typeof side === "string" || Object.getPrototypeOf(side) === Object.prototype,
  );
  return { $and: [...open.map(isThere), { [COMPARISONS[expr.op]]: sides }] };
}

function comparison(field: string, op: ComparisonOperator, value: unknown): MongoDocument {
  if (value === null) return { [field]: { $in: [] } };
  if (op === "<>" && typeof value === "boolean") return { [field]: !value };
  if (op === "<>") return { [field]: { $nin: [value, null] } };
  return { [field]: op === "=" ? value : { [COMPARISONS[op]]: value } };
}

function testOf(written: Expr, givens: Givens): MongoDocument {
  const expr = plain(written);
  if (expr.kind === "binary" && expr.op === "and") return filterOf(expr, givens);
  if (expr.kind === "binary" && expr.op === "or")
    return { $or: [expr.left, expr.right].map((side) => filterOf(side, givens)) };
  if (expr.kind === "isNull" && expr.operand.kind === "column")
    return { [fieldName(expr.operand.name)]: expr.negated ? { $ne: null } : null };
  if (expr.kind === "in" && expr.operand.kind === "column" && expr.list.every(isGiven))
    return { [fieldName(expr.operand.name)]: { [expr.negated ? "$nin" : "$in"]: givens.list(expr.list), $ne: null } };
  if (expr.kind === "binary" && isComparison(expr.op)) {
    const { left, op, right } = expr;
    if (left.kind === "column" && isGiven(right)) return comparison(fieldName(left.name), op, givens.value(right));
    if (right.kind === "column" && isGiven(left))
      return comparison(fieldName(right.name), MIRRORED[op], givens.value(left));
  }
  return { $expr: holds(expr, givens) };
}

export function filterOf(where: Expr | undefined, givens: Givens): MongoDocument {
  const tests = conjuncts(where).map((part) => testOf(part, givens));
  const entries = tests.flatMap(Object.entries);
  return new Set(entries.map(([name]) => name)).size === entries.length ? Object.fromEntries(entries) : { $and: tests };
}
