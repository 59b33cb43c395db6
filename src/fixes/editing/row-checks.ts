/** What a request does about a write that matched no row. */

import { isPeriodic } from "../../analysis/resources.js";
import { boundColumns, pinsOf } from "../../analysis/statements.js";
import { isEffect } from "../../analysis/steps.js";
import { isLoop } from "../../model/control.js";
import type { Design, Operation } from "../../model/design.js";
import { allSteps, type Step, type Steps } from "../../model/steps.js";
import { binary, literal } from "../../sql/build.js";
import { ROWS } from "../../sql/compose.js";
import { variablesIn } from "../../sql/walk.js";
import { amountsIn, matchesSeveral } from "./conditions.js";
import * as flow from "./flow.js";
import { requireOneRow } from "./steps.js";
import { inOneTransaction, mainWrites } from "./transactions.js";

/** A transaction that goes through rows must lock them in one order, or two such requests wait for each other. */
function inKeyOrder(loop: Step, { statement }: flow.SqlStep<"update">): Step {
  const [key] = [...pinsOf(statement).values()]
    .flatMap(variablesIn)
    .flatMap((name) => boundColumns(loop).get(name) ?? []);
  if (loop.kind !== "forRows" || !key || loop.query.limit) return loop;
  return { ...loop, query: { ...loop.query, orderBy: [{ expr: key, descending: false }] } };
}

/** Whether the author turns the whole request away when one pass of the write's loop cannot be made. */
export function insistsOnEveryPass({ steps }: Operation, write: Step): boolean {
  return allSteps(steps)
    .filter((loop) => isLoop(loop) && allSteps([loop]).some(({ span }) => span === write.span))
    .flatMap((loop) => allSteps([loop]))
    .some((step) => step.kind === "require" || (step.kind === "end" && step.ending !== "ok"));
}

/** The steps with the write's loop, and every other write of the request, in one transaction. */
export function allOrNothing(steps: Steps, write: Step): Steps {
  const [loop] = flow.loopsAround(steps, write);
  const ordered = loop && flow.isSql(write, "update") ? inKeyOrder(loop, write) : loop;
  const sorted = loop && ordered ? flow.replacing(steps, loop, ordered) : steps;
  const members = [...(ordered ? [ordered] : []), ...mainWrites(sorted)];
  return members.length > 1 ? inOneTransaction(sorted, members) : steps;
}

/**
 * Makes the rest depend on the write. A job gives up only that pass of its loop, since each row is work of its own.
 * A request that needs several rows takes all of them or none.
 */
export function checkingWrite(design: Design, operation: Operation, steps: Steps, write: Step): Steps {
  if (!flow.isSql(write, "update") && !flow.isSql(write, "delete")) return flow.checkingRows(steps, write);
  if (matchesSeveral(design, write.statement)) return flow.checkingRows(steps, write, binary(ROWS, ">", literal(0)));
  const isOneOfMany = !isPeriodic(operation) && flow.loopsAround(steps, write).length > 0;
  if (!isOneOfMany || !flow.isSql(write, "update") || !(changesAmount(write) || insistsOnEveryPass(operation, write)))
    return flow.checkingRows(steps, write);
  const isChecked = flow.usesRows(flow.stepsAfter(steps, write)[0]);
  return allOrNothing(isChecked ? steps : flow.replacing(steps, write, write, requireOneRow(write.span)), write);
}

/** The effects that follow a write, made only where it wrote. The request ends well either way. */
export function onlyIfWritten(design: Design, steps: Steps, write: Step): Steps {
  const rest = flow.stepsAfter(steps, write);
  const isOwed = (step: Step): boolean => isEffect(design, step) || step.kind === "add" || changesAmount(step);
  if (!rest.some(isOwed)) return steps;
  return flow.skippingRest(steps, write, binary(ROWS, ">", literal(0)));
}

function changesAmount(step: Step): boolean {
  return flow.isSql(step, "update") && amountsIn(step.statement).length > 0;
}
