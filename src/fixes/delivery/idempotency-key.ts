import { statementsOf } from "../../analysis/statements.js";
import type { Operation } from "../../model/design.js";
import type { Expr } from "../../model/sql.js";
import type { StepOf } from "../../model/steps.js";
import { pinsOf, textOf } from "../editing/conditions.js";
import { attemptKeyName, keyingCalls, unkeyedCalls } from "../editing/idempotency.js";
import { offer, type Technique } from "../technique.js";

/** An argument that names a row which the operation marks as done, so that the call is due once for it. */
function markedArgument(operation: Operation, { args, key }: StepOf<"call">): Expr | undefined {
  const marked = statementsOf(operation).flatMap(({ statement }) => {
    const isMark =
      statement.kind === "delete" ||
      (statement.kind === "update" && statement.set.some(({ value }) => value.kind === "literal"));
    return isMark
      ? [...pinsOf(statement).values()].filter(
          (value) => value.kind === "variable" && (!key || textOf(key) !== textOf(value)),
        )
      : [];
  });
  return (
    marked.find((value) => args.some((arg) => textOf(arg) === textOf(value))) ??
    (operation.trigger.kind === "poll" ? marked[0] : undefined)
  );
}

/** Keys each call by the row that it is made for. */
export const naturalKey: Technique = ({ site: { operation } }, design) => {
  if (!operation) return [];
  const keys = new Map(unkeyedCalls(design, operation).map((call) => [call, markedArgument(operation, call)]));
  const [first] = keys.values();
  if (!first || ![...keys.values()].every(Boolean)) return [];
  return offer(
    `Use ${textOf(first)} as the idempotency key`,
    "The receiver must honour keys, and makes the call only once for each.",
    [{ ...operation, steps: keyingCalls(design, operation, (call) => keys.get(call) ?? first) }],
  );
};

/** Keys each call by what every attempt at one request or message has in common. */
export const attemptKey: Technique = ({ site: { operation } }, design) => {
  const kind = operation?.trigger.kind;
  if (!operation || (kind !== "request" && kind !== "queue") || unkeyedCalls(design, operation).length === 0) return [];
  return offer(
    kind === "queue"
      ? "Use the message's id as the idempotency key"
      : `Have the client send :${attemptKeyName(operation)}, and pass it on`,
    "The receiver must honour keys, and every attempt must carry the same one.",
    [{ ...operation, steps: keyingCalls(design, operation) }],
  );
};
