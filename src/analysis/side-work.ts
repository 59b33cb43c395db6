/**
 * A subscriber of a message may have work that shares nothing with the others'. It may still be owed to the request, as a
 * shipment is to a paid order. That of one which watches a level is not: a reorder follows from low stock, whoever took it.
 */
import { unique } from "../model/collections.js";
import type { Design, Operation } from "../model/design.js";
import type { Expr } from "../model/sql.js";
import { allSteps, type Step, statementOf } from "../model/steps.js";
import { isOrderingOperator } from "../simulate/expression/operators.js";
import { conjuncts } from "../sql/walk.js";
import {
  type Footprint,
  footprintOf,
  footprintOfStep,
  resourcesTouched,
  resourcesWritten,
  tablesTouched,
  tablesWritten,
} from "./access/footprint.js";
import { consumersOf } from "./access/of-resources.js";
import { takesAway, usageOf } from "./dataflow/usage.js";
import { isOnFailurePath } from "./roles/failure-steps.js";
import { rolesOf } from "./roles/roles.js";
import { demandsRow, isPayment, stepAfter } from "./steps.js";

/** A subscriber with all that it sets off. */
export interface SideWork {
  readonly subscriber: Operation;
  readonly operations: readonly Operation[];
  /** The tables, resources, queues and externals that it changes. The rest of the work touches none of them. */
  readonly subjects: readonly string[];
  readonly watchesLevel: boolean;
}

function changedIn(footprint: Footprint): string[] {
  return [...tablesWritten(footprint), ...resourcesWritten(footprint), ...footprint.publishes, ...footprint.calls];
}

function touchedIn(footprint: Footprint): string[] {
  return [...changedIn(footprint), ...tablesTouched(footprint), ...resourcesTouched(footprint)];
}

/** The condition of a step, where the operation changes nothing unless it holds. */
function gateAt(design: Design, operation: Operation, step: Step): Expr | undefined {
  const { steps } = operation;
  const holdsAllChanges = (block: readonly Step[]): boolean => {
    const inside = allSteps(block);
    return allSteps(steps).every(
      (each) => inside.includes(each) || changedIn(footprintOfStep(each, design)).length === 0,
    );
  };
  if (step.kind === "if") return holdsAllChanges(step.body) ? step.condition : undefined;
  if (step.kind === "forRows") return holdsAllChanges(step.body) ? step.query.where : undefined;
  if (step.kind === "require")
    return steps.includes(step) && holdsAllChanges(steps.slice(steps.indexOf(step))) ? step.condition : undefined;
  const statement = statementOf(step);
  if (statement?.kind === "insert") return holdsAllChanges([step]) ? statement.query?.where : undefined;
  const next = stepAfter({ operation, step });
  const check = statement?.kind === "select" && next && next.kind !== "sql" && gateAt(design, operation, next);
  return check && demandsRow(check) ? statement.where : undefined;
}

/** It asks whether a quantity has gone far the way that the others move it. A test for enough of it looks the other way. */
function watchesLevel(design: Design, subscriber: Operation, others: readonly Operation[]): boolean {
  const usage = usageOf(design);
  return usage.tests.some(({ operation, step, left, op }) => {
    if (operation !== subscriber || !step || !isOrderingOperator(op)) return false;
    // Under a NOT or an OR, a comparison may stand for its opposite.
    const gate = conjuncts(gateAt(design, subscriber, step));
    if (!gate.some((part) => part.kind === "binary" && isOrderingOperator(part.op))) return false;
    const levels = left.slots.filter((slot) => usage.isQuantity(slot) && !rolesOf(design).has(slot, "money"));
    return levels.some((slot) => {
      // What a failure gives back says nothing of the way that the work goes.
      const moves = usage
        .writesTo(slot)
        .filter(
          (write) => others.includes(write.operation) && write.step && !isOnFailurePath(write.operation, write.step),
        );
      return moves.length > 0 && moves.every(({ term }) => takesAway(term) === (op === "<" || op === "<="));
    });
  });
}

/** Among `all` the work of one request. `workOf` gives an operation with what it sets off. */
export function sideWorkIn(
  design: Design,
  all: readonly Operation[],
  workOf: (operation: Operation) => readonly Operation[],
): SideWork[] {
  return all.flatMap((subscriber) => {
    const { trigger } = subscriber;
    if (trigger.kind !== "queue" || consumersOf(design, trigger.queue).length < 2) return [];
    const operations = workOf(subscriber);
    const others = all.filter((operation) => !operations.includes(operation));
    const subjects = unique(operations.flatMap((operation) => changedIn(footprintOf(operation, design))));
    const isShared = others.some((other) =>
      touchedIn(footprintOf(other, design)).some((name) => subjects.includes(name)),
    );
    const pays = operations.some(({ steps }) => allSteps(steps).some((step) => isPayment(design, step)));
    if (isShared || pays) return [];
    return { subscriber, operations, subjects, watchesLevel: watchesLevel(design, subscriber, others) };
  });
}
