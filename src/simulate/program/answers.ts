import { unique } from "../../model/collections.js";
import type { Operation } from "../../model/design.js";
import type { Expr, Value } from "../../model/sql.js";
import { allSteps, expressionsOfStep, statementOf } from "../../model/steps.js";
import { childrenOf, expressionsOf, subExpressions } from "../../sql/walk.js";

const ARITHMETIC = new Set(["+", "-", "*", "/", "%", "<", "<=", ">", ">="]);

function answersSuggestedBy(use: Expr): Value[] {
  const literals = childrenOf(use).flatMap((child) => (child.kind === "literal" ? [child.value] : []));
  if (use.kind === "unary" || (use.kind === "binary" && (use.op === "and" || use.op === "or"))) return [true, false];
  if (use.kind === "isNull") return ["found", null];
  if (use.kind === "binary" && ARITHMETIC.has(use.op)) {
    const [limit] = literals;
    if (typeof limit !== "number" || !/[<>]/.test(use.op)) return [1];
    return [limit + 1, limit - 1];
  }
  const [first] = literals;
  if (first === undefined) return [];
  return [...literals, typeof first === "boolean" ? !first : typeof first === "number" ? first + 1 : "other"];
}

/** Values on both sides of each test of a call's answer, for an external that does not list what it returns. */
export function answersIn(operation: Operation, variable: string): Value[] {
  const isAnswer = (expr: Expr): boolean => expr.kind === "variable" && expr.name === variable;
  const answers = allSteps(operation.steps).flatMap((step): Value[] => {
    if ("condition" in step && isAnswer(step.condition)) return [true, false];
    const statement = statementOf(step);
    return (statement ? expressionsOf(statement) : expressionsOfStep(step))
      .flatMap((expr) => subExpressions(expr))
      .filter((expr) => childrenOf(expr).some(isAnswer))
      .flatMap(answersSuggestedBy);
  });
  return unique(answers);
}
