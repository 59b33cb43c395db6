import { remembered } from "../../model/collections.js";
import { type ComparisonOperator, type Expr, OPPOSITES } from "../../model/sql.js";
import { allSteps, type Step, statementOf } from "../../model/steps.js";
import { outputName } from "../../sql/output-names.js";
import { conjuncts, itemsOf, variablesIn } from "../../sql/walk.js";
import { compared } from "./decisions.js";
import { type Conjunction, constantOf, formOf, type Linear, plus, scaled, unknownOf } from "./linear.js";
import { isImpossible } from "./solver.js";

/** Whether conditions on a path exclude each other, whatever the parameters and the data are. */

export interface PathCondition {
  readonly step: Step;
  /** The way that its condition has to go. Undefined where either will do. */
  readonly holds?: boolean;
}

/** A variable may hold a fraction, which a factor that is no whole number says. */
const GRAIN = Math.SQRT1_2;
const MOST_WAYS = 64;
const ANYTHING: readonly Conjunction[] = [[]];

function both(left: readonly Conjunction[], right: readonly Conjunction[]): readonly Conjunction[] {
  return left.length * right.length > MOST_WAYS
    ? left
    : left.flatMap((one) => right.map((other) => [...one, ...other]));
}

/** What is not linear may go either way, so only a true contradiction is found. */
class Path {
  private readonly variables = new Map<string, Linear>();
  private readonly texts = new Map<string, Linear>();

  private formOf(expr: Expr): Linear | undefined {
    if (expr.kind === "variable")
      return remembered(this.variables, expr.name, () => scaled(formOf(unknownOf("stored", 0, -Infinity)), GRAIN));
    if (expr.kind === "literal") return typeof expr.value === "number" ? constantOf(expr.value) : undefined;
    if (expr.kind !== "binary") return undefined;
    const [left, right] = [this.formOf(expr.left), this.formOf(expr.right)];
    if (!left || !right) return undefined;
    if (expr.op === "+" || expr.op === "-") return plus(left, right, expr.op === "+" ? 1 : -1);
    const [factor, other] = left.terms.size === 0 ? [left, right] : [right, left];
    return expr.op === "*" && factor.terms.size === 0 ? scaled(other, factor.constant) : undefined;
  }

  /** Texts are only equal or not, so each stands for a number of its own. */
  private sideOf(expr: Expr, op: ComparisonOperator): Linear | undefined {
    if (expr.kind !== "literal" || typeof expr.value !== "string" || (op !== "=" && op !== "<>"))
      return this.formOf(expr);
    return remembered(this.texts, expr.value.toLowerCase(), () => constantOf(this.texts.size));
  }

  /** The ways in which a condition can come out so. A comparison with NULL fails without its opposite holding. */
  ways(expr: Expr, holds: boolean, known: ReadonlySet<string>): readonly Conjunction[] {
    if (expr.kind === "literal") return Boolean(expr.value) === holds ? ANYTHING : [];
    if (expr.kind !== "binary") return ANYTHING;
    if (expr.op === "and" || expr.op === "or") {
      const [left, right] = [this.ways(expr.left, holds, known), this.ways(expr.right, holds, known)];
      return (expr.op === "and") === holds ? both(left, right) : [...left, ...right];
    }
    if (!Object.hasOwn(OPPOSITES, expr.op)) return ANYTHING;
    if (!holds && !variablesIn(expr).every((name) => known.has(name))) return ANYTHING;
    const op = expr.op as ComparisonOperator;
    const [left, right] = [this.sideOf(expr.left, op), this.sideOf(expr.right, op)];
    const sides = left && right && compared({ value: 0, form: left }, op, { value: 0, form: right }).sides;
    return sides ? sides[holds ? "holds" : "fails"] : ANYTHING;
  }

  /** The variables that a step may give a new value. */
  forget(outer: Step): void {
    for (const step of allSteps([outer])) {
      const statement = statementOf(step);
      const items = statement ? itemsOf(statement) : [];
      if (items.some(({ kind }) => kind === "all") || step.kind === "forEntries") this.variables.clear();
      const names = items.flatMap((item) => (item.kind === "value" ? (item.alias ?? outputName(item.expr)) : []));
      const own = [
        step.redis?.result ?? "",
        "name" in step ? step.name : "",
        "result" in step ? (step.result ?? "") : "",
      ];
      for (const name of [...names, ...own, ...(statement || step.kind === "set" ? ["rows"] : [])])
        this.variables.delete(name);
    }
  }
}

export function isContradiction(conditions: readonly PathCondition[]): boolean {
  const path = new Path();
  const guards = conditions.flatMap(({ step, holds }) =>
    "condition" in step && holds ? conjuncts(step.condition) : [],
  );
  const known = new Set(
    guards.flatMap((part) => (part.kind === "binary" && part.op in OPPOSITES ? variablesIn(part) : [])),
  );
  let ways = ANYTHING;
  for (const { step, holds } of conditions) {
    if ("condition" in step && holds !== undefined)
      ways = both(ways, path.ways(step.condition, holds, known.add("rows")));
    path.forget(step);
  }
  return ways.every((way) => isImpossible(way));
}
