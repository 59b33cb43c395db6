import { type Dialect, type Expr, UNIT_MILLISECONDS, type Value } from "../../model/sql.js";
import { kindOfType } from "../../sql/types.js";
import type { Environment } from "../database/types.js";
import { conversionTo } from "./conversion.js";
import { PURE_FUNCTIONS } from "./functions.js";
import { arithmetic, compareRows, isAmong, isFalse, not, OPERATORS } from "./operators.js";
import { isTrue, numberOf } from "./values.js";

export type Evaluate<Context> = (context: Context) => Value;

export type ExprOf<Kind extends Expr["kind"]> = Extract<Expr, { kind: Kind }>;

/** What a statement adds to the expressions of steps. */
export interface Language<Context> {
  readonly dialect: Dialect;
  /** Is asked first about every node: columns, subqueries and aggregates are its business. */
  special?(expr: Expr): Evaluate<Context> | undefined;
  /** Whether a column is decimal, even while it holds a whole number. */
  isDecimal?(column: ExprOf<"column">): boolean;
  /** May throw; otherwise the result is NULL. */
  onDivisionByZero?(): void;
}

const divideWhole = arithmetic((left, right) =>
  Number.isInteger(left) && Number.isInteger(right) ? Math.trunc(left / right) : left / right,
);

function isDecimal<Context>(expr: Expr, language: Language<Context>): boolean {
  const any = (parts: readonly Expr[]): boolean => parts.some((part) => isDecimal(part, language));
  switch (expr.kind) {
    case "column":
      return language.isDecimal?.(expr) ?? false;
    case "literal":
      return typeof expr.value === "number" && !Number.isInteger(expr.value);
    case "cast":
      return kindOfType(expr.type) === "decimal";
    case "unary":
      return any([expr.operand]);
    case "binary":
      return any([expr.left, expr.right]);
    case "case":
      return any(expr.branches.map((branch) => branch.result));
    case "call":
      return expr.name === "avg" || (expr.name !== "count" && any(expr.args));
    default:
      return false;
  }
}

/** The values of a tuple, or the one value of any other expression. */
export function compileRow<Context extends Environment>(
  expr: Expr,
  language: Language<Context>,
): (context: Context) => Value[] {
  const items = (expr.kind === "tuple" ? expr.items : [expr]).map((item) => compile(item, language));
  return (context) => items.map((item) => item(context));
}

function compileBinary<Context extends Environment>(
  expr: ExprOf<"binary">,
  language: Language<Context>,
): Evaluate<Context> {
  const { op } = expr;
  if (expr.left.kind === "tuple") {
    const leftRow = compileRow(expr.left, language);
    const rightRow = compileRow(expr.right, language);
    return (context) => compareRows(op, leftRow(context), rightRow(context));
  }
  const left = compile(expr.left, language);
  const right = compile(expr.right, language);
  const whole = op === "/" && language.dialect === "postgres" && !isDecimal(expr, language);
  const operator = whole ? divideWhole : OPERATORS[op];
  if (op === "and" || op === "or") {
    const decides = op === "and" ? isFalse : isTrue;
    return (context) => {
      const first = left(context);
      return decides(first) ? op === "or" : operator(first, right(context));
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
  const args = expr.args.map((arg) => compile(arg, language));
  if (expr.name === "coalesce") return (context) => args.reduce<Value>((found, arg) => found ?? arg(context), null);
  const calculate = PURE_FUNCTIONS.get(expr.name);
  if (!calculate) return () => null;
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
      const operand = compileRow(expr.operand, language);
      const list = expr.list.map((item) => compileRow(item, language));
      return (context) => {
        const rows = list.map((item) => item(context));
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
