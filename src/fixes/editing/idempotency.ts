import { columnsIn } from "../../analysis/access/footprint.js";
import { isWrite, statementsOf, stepsOf } from "../../analysis/access/of-tables.js";
import { boundColumns, entityOf, tableOf } from "../../analysis/statements.js";
import { isEffect, isMadeAfresh } from "../../analysis/steps.js";
import { type Design, named, type Operation } from "../../model/design.js";
import { primaryKeyOf } from "../../model/entity.js";
import type { Expr } from "../../model/sql.js";
import { replaceSteps, type Step, type StepOf, type Steps } from "../../model/steps.js";
import { namesBoundBy, parametersOf } from "../../read/complete/steps/parameters.js";
import { binary, literal, variable } from "../../sql/build.js";
import { variablesIn } from "../../sql/walk.js";
import { isSql, loopsAround, stepsBefore, usesVariable } from "./flow.js";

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

/** Those calls; failing them, the call that a flaw points at, whose key may be the wrong one. */
export function callsToKey(design: Design, operation: Operation, blamed: Step | undefined): StepOf<"call">[] {
  const calls = unkeyedCalls(design, operation);
  return calls.length === 0 && blamed?.kind === "call" && blamed.key ? [blamed] : calls;
}

/**
 * Whether two requests for one row can ask for different things, as two buyers of a seat do. Under one key the first
 * would pay for what the second stores.
 */
export function storesMoreThan(design: Design, operation: Operation, row: readonly Expr[]): boolean {
  const own = row.flatMap(variablesIn);
  const given = operation.trigger.kind === "request" ? parametersOf(operation, design) : [];
  return statementsOf(operation)
    .filter(isWrite)
    .some(({ statement }) => variablesIn(statement).some((name) => given.includes(name) && !own.includes(name)));
}

function joined(parts: readonly Expr[]): Expr {
  return parts.reduce((left, right) => binary(binary(left, "||", literal("-")), "||", right));
}

/** The other calls whose keys the provider keeps in one list with this one's. */
function callsBeside(operation: Operation, call: StepOf<"call">): StepOf<"call">[] {
  return stepsOf(operation)
    .filter((step) => step.kind === "call")
    .filter((step) => step !== call && step.external === call.external);
}

/** The parts, with whatever tells this call from the request's others: its row in a loop, and its place. */
export function keyOfCall(design: Design, operation: Operation, call: StepOf<"call">, parts: readonly Expr[]): Expr {
  const known = parts.flatMap(variablesIn);
  const used = call.args.flatMap(variablesIn);
  const passes = loopsAround(operation.steps, call).flatMap((loop) => {
    const bound = namesBoundBy(loop, columnsIn(design.entities));
    const entity = loop.kind === "forRows" ? entityOf(design, loop.query) : undefined;
    const isKey = (name: string): boolean =>
      !!entity && primaryKeyOf(entity).includes(boundColumns(loop).get(name)?.name ?? "");
    if (bound.some((name) => known.includes(name))) return [];
    return bound.some(isKey) ? bound.filter(isKey) : bound.filter((name) => used.includes(name));
  });
  const steps = stepsOf(operation);
  const earlier = callsBeside(operation, call).filter((other) => steps.indexOf(other) < steps.indexOf(call));
  const isSecond = earlier.some((other) => stepsBefore(operation.steps, call).includes(other));
  return joined([...parts, ...passes.map(variable), ...(isSecond ? [literal(earlier.length + 1)] : [])]);
}

/** A key made of a row's id. Row 1 of another table is other work, so where that is sent too, it names its table. */
export function keyOfRow(
  design: Design,
  operation: Operation,
  call: StepOf<"call">,
  table: string,
  parts: readonly Expr[],
): Expr {
  const isForOtherRows = (other: Operation): boolean =>
    callsBeside(other, call).length > 0 && statementsOf(other).every(({ statement }) => tableOf(statement) !== table);
  const [first, ...rest] = parts;
  const prefixed =
    first && design.operations.some(isForOtherRows) ? [binary(literal(`${table}-`), "||", first), ...rest] : parts;
  return keyOfCall(design, operation, call, prefixed);
}

/** Gives those calls a key. A variable that held only their old key goes. */
export function keyingCalls(
  design: Design,
  operation: Operation,
  keyOf: (call: StepOf<"call">) => Expr = (call) =>
    keyOfCall(design, operation, call, [variable(attemptKeyName(operation))]),
  calls = unkeyedCalls(design, operation),
): Steps {
  const keyed = replaceSteps(operation.steps, (step) =>
    step.kind === "call" && calls.includes(step) ? [{ ...step, key: keyOf(step) }] : undefined,
  );
  const oldKeys = calls.flatMap(({ key }) => (key ? variablesIn(key) : []));
  return replaceSteps(keyed, (step) =>
    step.kind === "let" && oldKeys.includes(step.name) && !usesVariable(keyed, step.name) ? [] : undefined,
  );
}
