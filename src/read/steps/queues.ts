import type { Expr } from "../../model/sql.js";
import type { Action, StepOf, Steps } from "../../model/steps.js";
import { compact } from "../../sql/build.js";
import type { Cursor } from "../../sql/parse/cursor.js";
import { expression } from "../../sql/parse/expression.js";
import { everywhere, mapStep, mapSteps } from "../complete/steps/map-step.js";
import { duration } from "./time.js";

/** What follows the fields of a `publish`. */
export function delayOf(cursor: Cursor): Pick<StepOf<"publish">, "delay" | "at"> {
  if (cursor.take("at")) return { at: expression(cursor) };
  const mend = "Write one such as `10m`. For a wait that varies, write `at now() + :n * INTERVAL '1 second'`.";
  return cursor.take("after", "in") ? { delay: duration(cursor, mend) } : {};
}

/** After `ack`, which may name the message or the batch. */
export function ack(cursor: Cursor): Action {
  const all = cursor.take("batch", "all") ? true : undefined;
  if (!all && (cursor.atName() || cursor.peek().kind === "variable")) cursor.next();
  return compact({ kind: "ack", all });
}

export function atBatchLoop(cursor: Cursor): boolean {
  return cursor.peek(1).key === "in" && cursor.peek(2).key === "batch" && cursor.peek(3).kind === "end";
}

/** After `for`. In its block, `message.id` is the field `:id`. */
export function batchLoop(cursor: Cursor, block: Steps): Action {
  const name = cursor.next().value;
  cursor.take("in batch");
  const asField = (expr: Expr): Expr =>
    expr.kind === "variable" && expr.name.startsWith(`${name}.`)
      ? { kind: "variable", name: expr.name.slice(name.length + 1) }
      : expr;
  return { kind: "forBatch", body: mapSteps(block, (step) => mapStep(step, everywhere(asField))) };
}
