/**
 * The condition of a partial index. MongoDB takes only equalities, ranges, `$in`, `$type`, `$and` and `$or` there, and
 * only a few levels deep. So a negation is said by what it leaves, and the whole as one list of alternatives.
 */
import { groupBy } from "../../model/collections.js";
import { named } from "../../model/design.js";
import type { Column, ValueKind } from "../../model/entity.js";
import { type Expr, MIRRORED, type Value } from "../../model/sql.js";
import { binary } from "../build.js";
import { conjuncts, withoutCasts } from "../walk.js";
import { COMPARISONS, fieldName, isComparison, type MongoDocument, plain, Untranslatable } from "./expressions.js";

/** For `$in` and `$type`, any of the values will do. The other operators have one. */
interface FieldTest {
  readonly field: string;
  readonly operator: string;
  readonly values: readonly Value[];
}

/** A document must pass all the tests of one alternative. */
type Alternatives = readonly (readonly FieldTest[])[];

const MOST_ALTERNATIVES = 64;
const TYPES: Readonly<Record<ValueKind, readonly string[]>> = {
  integer: ["number"],
  decimal: ["number"],
  text: ["string"],
  boolean: ["bool"],
  time: ["date"],
  uuid: ["string", "binData", "objectId"],
  unknown: ["string", "number", "bool", "date", "binData", "objectId", "object"],
};

function refuse(): never {
  throw new Untranslatable("a partial index compares only fields with fixed values");
}

function constant(written: Expr): Value {
  const expr = withoutCasts(written);
  return expr.kind === "literal" ? expr.value : refuse();
}

function fieldOf(written: Expr): string {
  const expr = withoutCasts(written);
  return expr.kind === "column" ? fieldName(expr.name) : refuse();
}

function inOrder(values: readonly Value[]): Value[] {
  return [...new Set(values)].sort((a, b) => ((a ?? 0) < (b ?? 0) ? -1 : 1));
}

function among(field: string, values: readonly Value[]): Alternatives {
  return [[{ field, operator: "$in", values }]];
}

/** The other values of a closed list, or else the ranges between these. */
function noneOf(field: string, values: readonly Value[], columns: readonly Column[]): Alternatives {
  if (values.includes(null)) return among(field, []);
  const all: readonly Value[] | undefined =
    typeof values[0] === "boolean" ? [false, true] : named(columns, field)?.allowed;
  const others = all?.filter((value) => !values.some((other) => String(other) === String(value)));
  if (others && typeof all?.[0] === typeof values[0]) return among(field, others);
  const bound = (operator: string, value: Value | undefined): FieldTest[] =>
    value === undefined ? [] : [{ field, operator, values: [value] }];
  const sorted = inOrder(values);
  return [undefined, ...sorted].map((low, at) => [...bound("$gt", low), ...bound("$lt", sorted[at])]);
}

function both(left: Alternatives, right: Alternatives): Alternatives {
  if (left.length * right.length > MOST_ALTERNATIVES) refuse();
  return left.flatMap((one) => right.map((other) => [...one, ...other]));
}

function alternativesOf(written: Expr, columns: readonly Column[]): Alternatives {
  const expr = plain(written);
  const of = (part: Expr): Alternatives => alternativesOf(part, columns);
  if (expr.kind === "isNull") {
    const field = fieldOf(expr.operand);
    const values = TYPES[named(columns, field)?.kind ?? "unknown"];
    return expr.negated ? [[{ field, operator: "$type", values }]] : among(field, [null]);
  }
  if (expr.kind === "in") {
    const [field, values] = [fieldOf(expr.operand), expr.list.map(constant)];
    const present = values.filter((value) => value !== null);
    return expr.negated ? noneOf(field, values, columns) : among(field, present);
  }
  if (expr.kind !== "binary") return refuse();
  const { left, op, right } = expr;
  if (op === "and") return both(of(left), of(right));
  if (op === "or") return [...of(left), ...of(right)];
  if (op === "is not distinct from") return among(fieldOf(left), [constant(right)]);
  if (op === "is distinct from") {
    const isNull = constant(right) === null;
    return [
      ...(isNull ? [] : of(binary(left, "<>", right))),
      ...of({ kind: "isNull", operand: left, negated: isNull }),
    ];
  }
  if (!isComparison(op)) return refuse();
  if (left.kind === "literal" && right.kind !== "literal") return of(binary(right, MIRRORED[op], left));
  const [field, value] = [fieldOf(left), constant(right)];
  if (value === null) return among(field, []);
  if (op === "<>") return noneOf(field, [value], columns);
  return op === "=" ? among(field, [value]) : [[{ field, operator: COMPARISONS[op], values: [value] }]];
}

/** What one operator must be given to stand for all its tests of a field. */
function strictest(operator: string, tests: readonly FieldTest[]): unknown {
  const values = inOrder(tests.flatMap((test) => test.values));
  if (operator.startsWith("$lt")) return values[0];
  if (operator.startsWith("$gt")) return values.at(-1);
  const common = tests[0]?.values.filter((value) => tests.every((test) => test.values.includes(value))) ?? [];
  return operator === "$type" && common.length === 1 ? common[0] : common;
}

function documentOf(tests: readonly FieldTest[]): MongoDocument {
  const conditionOf = (own: readonly FieldTest[]): unknown => {
    const byOperator = [...groupBy(own, ({ operator }) => operator)];
    const condition = Object.fromEntries(byOperator.map(([operator, all]) => [operator, strictest(operator, all)]));
    const { $in } = condition;
    return byOperator.length === 1 && Array.isArray($in) && $in.length === 1 ? $in[0] : condition;
  };
  return Object.fromEntries([...groupBy(tests, ({ field }) => field)].map(([field, own]) => [field, conditionOf(own)]));
}

/** Throws `Untranslatable` where MongoDB can have no such index. A field that is not among `columns` may hold anything. */
export function partialFilterOf(where: Expr, columns: readonly Column[]): MongoDocument {
  const parts = conjuncts(where).map((part) => alternativesOf(part, columns));
  const choices = parts.filter((part) => part.length > 1);
  return {
    ...documentOf(parts.filter((part) => part.length === 1).flat(2)),
    ...(choices.length > 0 && { $or: choices.reduce(both).map(documentOf) }),
  };
}
