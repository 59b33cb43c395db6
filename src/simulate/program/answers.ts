import { unique } from "../../model/collections.js";
import type { Operation } from "../../model/design.js";
import type { Expr, Value } from "../../model/sql.js";
import { allSteps, expressionsOfStep, statementOf } from "../../model/steps.js";
import { childrenOf, expressionsOf, subExpressions } from "../../sql/walk.js";
import { isArithmeticOperator, isOrderingOperator } from "../expression/operators.js";

/** A value of the same kind that is not this one. */
function otherThan(value: Value): Value {
  if (typeof value === "boolean") return !value;
  return typeof value === "number" ? value + 1 : "other";
}

function answersSuggestedBy(use: Expr): Value[] {
  const literals = childrenOf(use).flatMap((child) => (child.kind === "literal" ? [child.value] : []));
  if (use.kind === "unary" || (use.kind === "binary" && (use.op === "and" || use.op === "or"))) return [true, false];
  if (use.kind === "isNull") return ["found", null];
  const [first] = literals;
  if (use.kind === "binary" && isOrderingOperator(use.op))
    return typeof first === "number" ? [first + 1, first - 1] : [1];
  if (use.kind === "binary" && isArithmeticOperator(use.op)) return [1];
  return first === undefined ? [] : [...literals, otherThan(first)];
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
