import { statementsOf } from "../../analysis/access/of-tables.js";
import { entityOf, pinsOf } from "../../analysis/statements.js";
import type { Design, Operation } from "../../model/design.js";
import { primaryKeyOf } from "../../model/entity.js";
import type { Expr } from "../../model/sql.js";
import type { StepOf } from "../../model/steps.js";
import { textOf } from "../editing/conditions.js";
import {
  attemptKeyName,
  callsToKey,
  keyingCalls,
  keyOfRow,
  storesMoreThan,
  unkeyedCalls,
} from "../editing/idempotency.js";
import { offer, type Technique } from "../technique.js";

/** The key of a row which the operation marks as done, and which the call names, so that it is due once for that row. */
function markedRow(design: Design, operation: Operation, call: StepOf<"call">): Expr | undefined {
  const rows = statementsOf(operation).flatMap(({ statement }) => {
    const isMark =
      statement.kind === "delete" ||
      (statement.kind === "update" && statement.set.some(({ value }) => value.kind === "literal"));
    const entity = entityOf(design, statement);
    if (!isMark || !entity) return [];
    const pins = [...pinsOf(statement)].filter(([, value]) => value.kind === "variable");
    const own = pins.filter(([name]) => primaryKeyOf(entity).includes(name));
    const parts = (own.length > 0 ? own : pins).map(([, value]) => value);
    return parts.length > 0 && !storesMoreThan(design, operation, parts)
      ? [{ parts, key: keyOfRow(design, operation, call, entity.name, parts) }]
      : [];
  });
  const fresh = rows.filter(({ key }) => !call.key || textOf(key) !== textOf(call.key));
  const argued = fresh.find(({ parts }) => parts.some((part) => call.args.some((arg) => textOf(arg) === textOf(part))));
  return (argued ?? (operation.trigger.kind === "poll" ? fresh[0] : undefined))?.key;
}

/** Keys each call by the row that it is made for. */
export const naturalKey: Technique = ({ site }, design) => {
  const { operation } = site;
  if (!operation) return [];
  const calls = callsToKey(design, operation, site.step);
  const keys = new Map(calls.map((call) => [call, markedRow(design, operation, call)]));
  const [first] = keys.values();
  if (!first || ![...keys.values()].every(Boolean)) return [];
  return offer(
    `Use ${textOf(first)} as the idempotency key`,
    "The receiver must honour keys, and makes the call only once for each.",
    [{ ...operation, steps: keyingCalls(design, operation, (call) => keys.get(call) ?? first, calls) }],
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
