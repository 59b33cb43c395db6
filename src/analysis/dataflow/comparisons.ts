import { COMPARING_OPERATORS, type Expr } from "../../model/sql.js";
import { isOrderingOperator } from "../../simulate/expression/operators.js";
import { subExpressions } from "../../sql/walk.js";
import { type Term, termOfValue, union } from "./terms.js";

/** One term held against another. A null test or a bare condition has a literal on its right. */
export interface Comparison {
  readonly left: Term;
  readonly op: string;
  readonly right: Term;
}

type TermOf = (expr: Expr) => Term;

/** A bare name that stands as a condition is compared with `wanted`. */
export function truthTests(conditions: readonly (Expr | undefined)[], wanted: boolean, termOf: TermOf): Comparison[] {
  return conditions.flatMap((expr) =>
    expr?.kind === "column" || expr?.kind === "variable"
      ? { left: termOf(expr), op: "=", right: termOfValue(wanted) }
      : [],
  );
}

function comparisonsAt(expr: Expr, termOf: TermOf): Comparison[] {
  const compare = (left: Expr, op: string, right: Term): Comparison => ({ left: termOf(left), op, right });
  switch (expr.kind) {
    case "binary": {
      const { left, op, right } = expr;
      if (op === "and" || op === "or") return truthTests([left, right], true, termOf);
      // It is written so because either side may be NULL.
      if (op.endsWith("distinct from"))
        return [
          compare(left, "=", termOf(right)),
          ...[left, right].map((side) => compare(side, "=", termOfValue(null))),
        ];
      return COMPARING_OPERATORS.has(op) || op === "like" || op === "ilike" ? [compare(left, op, termOf(right))] : [];
    }
    case "unary":
      return expr.op === "not" ? truthTests([expr.operand], false, termOf) : [];
    case "case":
      return expr.branches.flatMap(({ when }) => truthTests([when], true, termOf));
    case "isNull":
      return [compare(expr.operand, expr.negated ? "<>" : "=", termOfValue(null))];
    case "in":
      return [compare(expr.operand, expr.negated ? "<>" : "=", union(expr.list.map(termOf)))];
    case "inQuery":
      return [compare(expr.operand, "=", termOf({ kind: "subquery", query: expr.query }))];
    case "between":
      return [compare(expr.operand, ">=", termOf(expr.low)), compare(expr.operand, "<=", termOf(expr.high))];
    default:
      return [];
  }
}

/** At any depth, without entering subqueries. */
export function comparisonsIn(root: Expr, termOf: TermOf): Comparison[] {
  return subExpressions(root).flatMap((expr) => comparisonsAt(expr, termOf));
}

export function isOrdering({ op }: Comparison): boolean {
  return isOrderingOperator(op);
}
