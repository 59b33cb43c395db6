import type { Design, Operation } from "../../model/design.js";
import { parametersOf } from "../../read/complete/parameters.js";

/** An operation's parameters, with the one that its trigger gives it. */
export function inputsOf(operation: Operation, design: Pick<Design, "entities">): string[] {
  const { kind } = operation.trigger;
  const given = kind === "queue" ? ["message_id"] : kind === "evict" ? ["key"] : [];
  return [...new Set([...parametersOf(operation, design), ...given])];
}
