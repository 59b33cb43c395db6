import { membersOf } from "../../model/lists.js";
import { COMPARING_OPERATORS, type Expr, UNIT_MILLISECONDS, type Value } from "../../model/sql.js";
import { NOW } from "../../sql/build.js";
import { boundsOfType, kindOfType } from "../../sql/parse/types.js";
import type { Environment } from "../database/types.js";
import { conversionTo } from "./conversion.js";
import { PURE_FUNCTIONS, spelledAs } from "./functions.js";
import { arithmetic, compareRows, isAmong, isFalse, not, OPERATORS } from "./operators.js";
import { makeRange } from "./ranges.js";
import { isDecimal, meetWithoutCase, staysUnsigned, type Typing } from "./typing.js";
import { folded, isTrue, numberOf } from "./values.js";

export type Evaluate<Context> = (context: Context) => Value;

export type ExprOf<Kind extends Expr["kind"]> = Extract<Expr, { kind: Kind }>;

/** What a statement adds to the expressions of steps. */
export interface Language<Context> extends Typing {
  /** Is asked first about every node: columns, subqueries and aggregates are its business. */
  special?(expr: Expr): Evaluate<Context> | undefined;
  /** May throw; otherwise the result is NULL. */
  onDivisionByZero?(): void;
  /** For a value that its type cannot hold. It may throw too. */
  onInvalid?(detail: string): void;
}

/** The variable that holds the key which the connection last generated. No design can name it. */
export const INSERT_ID = "last_insert_id()";

/** `citext` has its own versions of the functions that search. */
export const CITEXT_SEARCHES: ReadonlySet<string> = new Set(["replace", "strpos", "split_part"]);

const divideWhole = arithmetic((left, right) =>
  Number.isInteger(left) && Number.isInteger(right) ? Math.trunc(left / right) : left / right,
);

/** A value as it is compared with the others: in lower case, where case does not count among them. */
export function compileCompared<Context extends Environment>(
  expr: Expr,
  others: readonly Expr[],
  language: Language<Context>,
): Evaluate<Context> {
  const evaluate = compile(expr, language);
  return meetWithoutCase([expr, ...others], language)
    ? (context) => folded(evaluate(context), language.dialect)
    : evaluate;
}

/** `IN (:name)`, where the variable may hold a list. */
export function mayHoldList({ list }: ExprOf<"in">): boolean {
  return list.length === 1 && list[0]?.kind === "variable";
}

export function itemsIn(expr: Expr): readonly Expr[] {
  return expr.kind === "tuple" ? expr.items : [expr];
}

/** The values of a tuple, or the one value of any other expression; with `rivals`, as they are compared with those. */
export function compileRow<Context extends Environment>(
  expr: Expr,
  language: Language<Context>,
  rivals?: readonly Expr[],
): (context: Context) => Value[] {
  const items = itemsIn(expr).map((item, at) =>
    rivals
      ? compileCompared(
          item,
          rivals.flatMap((rival) => itemsIn(rival)[at] ?? []),
          language,
        )
      : compile(item, language),
  );
  return (context) => items.map((item) => item(context));
}

function compileBinary<Context extends Environment>(
  expr: ExprOf<"binary">,
  language: Language<Context>,
): Evaluate<Context> {
  const { op } = expr;
  if (expr.left.kind === "tuple") {
    const leftRow = compileRow(expr.left, language, [expr.right]);
    const rightRow = compileRow(expr.right, language, [expr.left]);
    return (context) => compareRows(op, leftRow(context), rightRow(context));
  }
  const compares = COMPARING_OPERATORS.has(op) || op === "like";
  const left = compares ? compileCompared(expr.left, [expr.right], language) : compile(expr.left, language);
  const right = compares ? compileCompared(expr.right, [expr.left], language) : compile(expr.right, language);
  const whole = op === "/" && language.dialect === "postgres" && !isDecimal(expr, language);
  const operator = whole ? divideWhole : OPERATORS[op];
  if (op === "and" || op === "or") {
    const decides = op === "and" ? isFalse : isTrue;
    return (context) => {
      const first = left(context);
      return decides(first) ? op === "or" : operator(first, right(context));
    };
  }
  if (staysUnsigned(expr, language)) {
    return (context) => {
      const result = operator(left(context), right(context));
      if (typeof result === "number" && result < 0) language.onInvalid?.("an UNSIGNED value would go below 0");
      return result;
    };
  }
  if (op !== "/" && op !== "%") return (context) => operator(left(context), right(context));
  return (context) => {
    const dividend = left(context);
    const divisor = right(context);
    if (dividend !== null && numberOf(divisor) === 0) language.onDivisionByZero?.();
    return operator(dividend, divisor);
  };
}

function compileCall<Context extends Environment>(
  expr: ExprOf<"call">,
  language: Language<Context>,
): Evaluate<Context> {
  if (expr.name === "now") return (context) => context.now();
  if (expr.name === "uuid") return (context) => context.uuid();
  if (expr.name === "last_insert_id" && expr.args.length === 0) return (context) => context.variable(INSERT_ID) ?? 0;
  const given = expr.name === "unix_timestamp" && expr.args.length === 0 ? [NOW] : expr.args;
  const args = given.map((arg) => compile(arg, language));
  const bounds = boundsOfType(expr.name);
  if (bounds) {
    return (context) => {
      const range = makeRange(
        bounds,
        args.map((arg) => arg(context)),
      );
      if (range === undefined) language.onInvalid?.("a range ends before it starts");
      return range ?? null;
    };
  }
  if (expr.name === "coalesce") return (context) => args.reduce<Value>((found, arg) => found ?? arg(context), null);
  const calculate = PURE_FUNCTIONS.get(expr.name);
  if (!calculate) return () => null;
  const [text, sought] = args;
  const searchesAnyCase = CITEXT_SEARCHES.has(expr.name) && language.dialect === "postgres";
  if (text && sought && searchesAnyCase && meetWithoutCase(expr.args.slice(0, 1), language)) {
    args[0] = (context) => spelledAs(text(context), sought(context));
  }
  return (context) => {
    const values = args.map((arg) => arg(context));
    return calculate(values, language.dialect);
  };
}

function compileCase<Context extends Environment>(
  expr: ExprOf<"case">,
  language: Language<Context>,
): Evaluate<Context> {
  const branches = expr.branches.map(({ when, result }) => ({
    when: compile(when, language),
    result: compile(result, language),
  }));
  const otherwise = compile(expr.otherwise ?? { kind: "literal", value: null }, language);
  return (context) => (branches.find((branch) => isTrue(branch.when(context)))?.result ?? otherwise)(context);
}

/** Turns an expression into a closure. */
export function compile<Context extends Environment>(expr: Expr, language: Language<Context>): Evaluate<Context> {
  const special = language.special?.(expr);
  if (special) return special;
  const applying = (operand: Expr, change: (value: Value) => Value): Evaluate<Context> => {
    const evaluate = compile(operand, language);
    return (context) => change(evaluate(context));
  };
  switch (expr.kind) {
    case "literal":
      return () => expr.value;
    case "variable":
      return (context) => context.variable(expr.name);
    case "unary":
      return applying(expr.operand, expr.op === "not" ? not : (value) => OPERATORS["-"](0, value));
    case "binary":
      return compileBinary(expr, language);
    case "isNull":
      return applying(expr.operand, (value) => (value === null) !== expr.negated);
    case "in": {
      const operand = compileRow(expr.operand, language, []);
      const list = expr.list.map((item) => compileRow(item, language, [expr.operand]));
      return (context) => {
        const listed = list.map((item) => item(context));
        const rows = mayHoldList(expr) ? membersOf(listed[0]?.[0] ?? null).map((member) => [member]) : listed;
        const found = isAmong(operand(context), rows);
        return expr.negated ? not(found) : found;
      };
    }
    case "between":
      return compile(boundsOf(expr), language);
    case "case":
      return compileCase(expr, language);
    case "call":
      return compileCall(expr, language);
    case "cast":
      return applying(expr.operand, conversionTo(kindOfType(expr.type), expr.type));
    case "interval":
      return applying(expr.amount, (amount) => OPERATORS["*"](amount, UNIT_MILLISECONDS[expr.unit]));
    default:
      return () => null;
  }
}

/** `BETWEEN` as its two comparisons. */
export function boundsOf({ operand, low, high }: ExprOf<"between">): ExprOf<"binary"> {
  return {
    kind: "binary",
    op: "and",
    left: { kind: "binary", op: ">=", left: operand, right: low },
    right: { kind: "binary", op: "<=", left: operand, right: high },
  };
}
