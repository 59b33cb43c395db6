import { statementsOf } from "../../analysis/statements.js";
import type { Operation } from "../../model/design.js";
import type { Expr } from "../../model/sql.js";
import type { StepOf } from "../../model/steps.js";
import { pinsOf, textOf } from "../editing/conditions.js";
import { attemptKeyName, keyingCalls, unkeyedCalls } from "../editing/idempotency.js";
import type { Proposal, Technique } from "../types.js";

/** An argument that names a row which the operation marks as done, so that the call is due once for it. */
function naturalKey(operation: Operation, { args, key }: StepOf<"call">): Expr | undefined {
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

export const idempotencyKey: Technique = {
  rules: [
    "duplicate-effect",
    "dual-write",
    "partial-write",
    "double-spend",
    "check-then-act",
    "duplicate-creation",
    "lost-update",
  ],
  propose({ rule, site: { operation } }, design) {
    const calls = operation ? unkeyedCalls(design, operation) : [];
    if (!operation || calls.length === 0) return [];
    const proposals: Proposal[] = [];
    const keys = new Map(calls.map((call) => [call, naturalKey(operation, call)]));
    const [first] = keys.values();
    if (first && [...keys.values()].every(Boolean)) {
      proposals.push({
        title: `Use ${textOf(first)} as the idempotency key`,
        tradeOff: "The receiver must honour keys, and makes the call only once for each.",
        edit: {
          operations: [{ ...operation, steps: keyingCalls(design, operation, (call) => keys.get(call) ?? first) }],
        },
      });
    }
    const { kind } = operation.trigger;
    if (rule === "duplicate-effect" && (kind === "request" || kind === "queue")) {
      proposals.push({
        title:
          kind === "queue"
            ? "Use the message's id as the idempotency key"
            : `Have the client send :${attemptKeyName(operation)}, and pass it on`,
        tradeOff: "The receiver must honour keys, and every attempt must carry the same one.",
        edit: { operations: [{ ...operation, steps: keyingCalls(design, operation) }] },
      });
    }
    return proposals;
  },
};
