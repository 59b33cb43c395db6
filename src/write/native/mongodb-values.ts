/** The values of a request to MongoDB, as the JavaScript that works them out. */
import { type Expr, UNIT_MILLISECONDS } from "../../model/sql.js";
import { type Givens, Untranslatable } from "../../sql/mongodb/expressions.js";

/** Code that stands for a value. */
export class Code {
  constructor(readonly text: string) {}
}

const CALLS = new Map(
  Object.entries({
    now: "new Date",
    uuid: "UUID",
    greatest: "Math.max",
    least: "Math.min",
    abs: "Math.abs",
    floor: "Math.floor",
    ceil: "Math.ceil",
  }),
);

function operandOf(expr: Expr): string {
  return expr.kind === "binary" || expr.kind === "unary" ? `(${textOf(expr)})` : textOf(expr);
}

function millisecondsOf(time: Expr): string {
  return time.kind === "call" && time.name === "now" ? "Date.now()" : `Number(${textOf(time)})`;
}

function textOf(expr: Expr): string {
  if (expr.kind === "literal") return JSON.stringify(expr.value);
  if (expr.kind === "variable") return expr.name;
  if (expr.kind === "unary") return (expr.op === "not" ? "!" : "-") + operandOf(expr.operand);
  if (expr.kind === "interval") return `${operandOf(expr.amount)} * ${UNIT_MILLISECONDS[expr.unit]}`;
  if (expr.kind === "call" && CALLS.has(expr.name))
    return `${CALLS.get(expr.name)}(${expr.args.map(textOf).join(", ")})`;
  if (expr.kind === "call" && expr.name === "coalesce") return `(${expr.args.map(operandOf).join(" ?? ")})`;
  if (expr.kind === "binary" && expr.right.kind === "interval")
    return `new Date(${millisecondsOf(expr.left)} ${expr.op} ${textOf(expr.right)})`;
  if (expr.kind === "binary" && /^[-+*/%]$/.test(expr.op))
    return `${operandOf(expr.left)} ${expr.op} ${operandOf(expr.right)}`;
  throw new Untranslatable("the value has no short form in JavaScript");
}

export const AS_CODE: Givens = {
  value: (expr) => (expr.kind === "literal" ? expr.value : new Code(textOf(expr))),
  list: ([only, ...rest]) =>
    new Code(
      only?.kind === "variable" && rest.length === 0
        ? textOf(only)
        : `[${[only ?? [], rest].flat().map(textOf).join(", ")}]`,
    ),
};
