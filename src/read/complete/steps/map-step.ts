import type { Expr, Statement } from "../../../model/sql.js";
import { mapBlocks, type Step, type Steps } from "../../../model/steps.js";
import { mapExpr, mapStatement } from "../../../sql/walk.js";

export interface StepChange {
  expression(expr: Expr): Expr;
  statement<S extends Statement>(statement: S): S;
}

/** The step with its own expressions and its statement changed; its blocks stay as they are. */
export function mapStep(step: Step, change: StepChange): Step {
  const each = (expr: Expr): Expr => change.expression(expr);
  if (step.redis) {
    const { redis, ...plain } = step;
    return { ...mapStep(plain, change), redis: { ...redis, args: redis.args.map(each) } };
  }
  if (step.kind === "sql") return { ...step, statement: change.statement(step.statement) };
  if (step.kind === "forRows") return { ...step, query: change.statement(step.query) };
  if (step.kind === "call") return { ...step, args: step.args.map(each), ...(step.key && { key: each(step.key) }) };
  if (step.kind === "publish" || step.kind === "cancel") {
    const fields = step.fields.map((field) => ({ ...field, value: each(field.value) }));
    return { ...step, fields, ...("at" in step && step.at && { at: each(step.at) }) };
  }
  if ("condition" in step) return { ...step, condition: each(step.condition) };
  const placed = "place" in step ? { ...step, place: { ...step.place, key: step.place.key.map(each) } } : step;
  return "value" in placed ? { ...placed, value: each(placed.value) } : placed;
}

/** Applies a change to every expression at any depth of a step's expressions and statement. */
export function everywhere(change: (expr: Expr) => Expr): StepChange {
  return { expression: (expr) => mapExpr(expr, change), statement: (statement) => mapStatement(statement, change) };
}

/** Changes every step in the order written, each block's header before its body. */
export function mapSteps(steps: Steps, change: (step: Step) => Step): Steps {
  return steps.map((step) => mapBlocks(change(step), (block) => mapSteps(block, change)));
}
