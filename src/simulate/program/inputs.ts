import type { Design, Operation, Trigger } from "../../model/design.js";
import { parametersOf } from "../../read/complete/steps/parameters.js";

const GIVEN_BY_TRIGGER: Partial<Record<Trigger["kind"], readonly string[]>> = { queue: ["message_id"], evict: ["key"] };

/** An operation's parameters, with the one that its trigger gives it. */
export function inputsOf(operation: Operation, design: Pick<Design, "entities">): string[] {
  const given = GIVEN_BY_TRIGGER[operation.trigger.kind] ?? [];
  return [...new Set([...parametersOf(operation, design), ...given])];
}
