import { boundColumns, stepsOf } from "../../analysis/statements.js";
import { isEffect, isMadeAfresh } from "../../analysis/steps.js";
import { type Design, named, type Operation } from "../../model/design.js";
import type { Expr } from "../../model/sql.js";
import { replaceSteps, type StepOf, type Steps } from "../../model/steps.js";
import { parametersOf } from "../../read/complete/parameters.js";
import { variable } from "../../sql/build.js";
import { variablesIn } from "../../sql/walk.js";
import { isSql, usesVariable } from "./flow.js";

/** The name of what stays the same on every attempt: the message's id, or a key that the client sends. */
export function attemptKeyName(operation: Operation): string {
  if (operation.trigger.kind === "queue") return "message_id";
  const isTaken = stepsOf(operation).some((step) => step.kind === "let" && step.name === "idempotency_key");
  return isTaken ? "request_key" : "idempotency_key";
}

/** Whether every attempt at one request gives the key the same value. A retry inserts another row, with another id. */
function isStable(design: Design, operation: Operation, key: Expr): boolean {
  const given = parametersOf(operation, design);
  const isInserted = (name: string): boolean =>
    !given.includes(name) && stepsOf(operation).some((step) => isSql(step, "insert") && boundColumns(step).has(name));
  return !isMadeAfresh(operation, key) && !variablesIn(key).some(isInserted);
}

/** The calls that a second attempt would make again. */
export function unkeyedCalls(design: Design, operation: Operation): StepOf<"call">[] {
  return stepsOf(operation)
    .filter((step) => step.kind === "call")
    .filter(
      (call) => isEffect(design, call) && !named(design.externals, call.external)?.tolerates.includes("duplicate"),
    )
    .filter((call) => !design.externals.some(({ undo }) => undo === call.external))
    .filter(({ key }) => !key || !isStable(design, operation, key));
}

/** Gives those calls a key. A variable that held only their old key goes. */
export function keyingCalls(
  design: Design,
  operation: Operation,
  keyOf: (call: StepOf<"call">) => Expr = () => variable(attemptKeyName(operation)),
): Steps {
  const calls = unkeyedCalls(design, operation);
  const keyed = replaceSteps(operation.steps, (step) =>
    step.kind === "call" && calls.includes(step) ? [{ ...step, key: keyOf(step) }] : undefined,
  );
  const oldKeys = calls.flatMap(({ key }) => (key ? variablesIn(key) : []));
  return replaceSteps(keyed, (step) =>
    step.kind === "let" && oldKeys.includes(step.name) && !usesVariable(keyed, step.name) ? [] : undefined,
  );
}
