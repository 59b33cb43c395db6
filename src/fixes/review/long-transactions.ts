/**
 * A transaction that waits for another system holds its locks and its connection meanwhile, hides what it has written,
 * and can be rolled back when the call cannot. The model has no clock for any of that, so it is judged by its shape.
 */

import { columnsIn } from "../../analysis/access/footprint.js";
import { isPeriodic } from "../../analysis/resources.js";
import { variablesOfStep } from "../../analysis/statements.js";
import { isLoop } from "../../model/control.js";
import { type Design, named, type Operation } from "../../model/design.js";
import { isOutwardStep, type OutwardStep, type Step, type Steps, statementOf } from "../../model/steps.js";
import { namesBoundBy } from "../../read/complete/steps/parameters.js";
import { literal } from "../../sql/build.js";
import { selectFrom } from "../../sql/compose.js";
import { writesRows } from "../../sql/writes.js";
import { anchorRow } from "../editing/conditions.js";
import { contains, inBlockOf, isSql, usesRows } from "../editing/flow.js";
import { requireOneRow, sqlStep } from "../editing/steps.js";
import { transactionsIn } from "../editing/transactions.js";
import { type OperationChange, originalOf } from "./change.js";

export function nameOfOutward(step: OutwardStep): string {
  return step.kind === "call" ? step.external : step.queue;
}

/** Whether the author had these steps in one transaction already. */
function wereTogether(change: OperationChange, steps: Steps): boolean {
  const old = steps.map((step) => originalOf(change, step));
  return transactionsIn(change.original?.steps ?? []).some((held) => old.every((step) => step && held.includes(step)));
}

/** The calls and messages that the edit brings into a transaction. */
export function newlyHeld(change: OperationChange): OutwardStep[] {
  return transactionsIn(change.operation.steps)
    .flat()
    .filter(isOutwardStep)
    .filter((step) => !wereTogether(change, [step]));
}

function tableWrittenBy(step: Step): string | undefined {
  const statement = statementOf(step);
  return statement?.kind === "select" ? undefined : statement?.table;
}

/** A write before slow work, to a table that is written again during or after it, is there to be seen meanwhile. */
function hidesClaim(change: OperationChange, held: Steps): boolean {
  return held.some((slow, at) => {
    const later = held.slice(at + 1).map(tableWrittenBy);
    const isClaim = (step: Step): boolean =>
      writesRows(step) && originalOf(change, step) !== undefined && later.includes(tableWrittenBy(step));
    const isSlow = slow.kind === "call" || (isLoop(slow) && change.operation.trigger.kind !== "request");
    return isSlow && held.slice(0, at).some((step) => isClaim(step) && !wereTogether(change, [step, slow]));
  });
}

/** Whether it swallows a claim, a lease or checkpoints, or more outside work than one call that somebody waits for. */
export function holdsTooMuch(change: OperationChange): boolean {
  const { operation } = change;
  const calls = newlyHeld(change);
  if (calls.length > (isPeriodic(operation) ? 0 : 1) || calls.some(({ kind }) => kind === "publish")) return true;
  return transactionsIn(operation.steps).some((held) => {
    const callsOnEachPass = (loop: Step): boolean =>
      isLoop(loop) &&
      held.some((step) => isOutwardStep(step) && contains(loop, step) && !wereTogether(change, [loop, step]));
    return held.some(callsOnEachPass) || hidesClaim(change, held);
  });
}

/** An insert that came before the call also showed that the rows which it refers to are there. */
function parentChecks(design: Design, step: Step): Steps {
  if (!isSql(step, "insert")) return [];
  const references = named(design.entities, step.statement.table)?.references.filter(({ enforced }) => enforced) ?? [];
  return references.flatMap(({ parent }) => {
    const entity = named(design.entities, parent);
    const row = entity && anchorRow(design, step.statement, entity);
    return row ? [sqlStep(selectFrom(parent, [literal(1)], row), step.span), requireOneRow(step.span)] : [];
  });
}

/** What nothing waits for, and nobody refuses, can follow the commit. */
function afterCommit(design: Design, operation: Operation, step: OutwardStep): Steps {
  const canWait =
    step.kind === "publish" ||
    (step.result === undefined && named(design.externals, step.external)?.effect === "notification");
  return inBlockOf(operation.steps, step, (block, at) => {
    const commit = block.findIndex(({ kind }, index) => index > at && kind === "commit");
    return canWait && commit >= 0 ? block.toSpliced(at, 1).toSpliced(commit, 0, step) : block;
  });
}

/** A call that is safe to repeat can come first, unless it needs a value or a check from the transaction. */
function beforeBegin(design: Design, change: OperationChange, step: OutwardStep): Steps {
  const isRepeatable =
    step.kind === "call" && (step.key !== undefined || named(design.externals, step.external)?.effect === "none");
  const isNeeded = (other: Step, next: Step | undefined): boolean =>
    originalOf(change, other) !== undefined &&
    (other.kind !== "sql" ||
      usesRows(next) ||
      namesBoundBy(other, columnsIn(design.entities)).some((name) => variablesOfStep(step).includes(name)));
  return inBlockOf(change.operation.steps, step, (block, at) => {
    const begin = block.findLastIndex(({ kind }, index) => index < at && kind === "begin");
    const passed = block.slice(begin + 1, at);
    if (!isRepeatable || begin < 0 || passed.some((other, index) => isNeeded(other, passed[index + 1]))) return block;
    return block.toSpliced(at, 1).toSpliced(begin, 0, ...passed.flatMap((other) => parentChecks(design, other)), step);
  });
}

/** The operation with the newly held calls moved out of their transaction, and a sentence on each. */
export function withCallsOutside(design: Design, change: OperationChange): { operation: Operation; notes: string[] } {
  let { operation } = change;
  const notes: string[] = [];
  const move = (steps: Steps, note: string): void => {
    if (steps === operation.steps) return;
    operation = { ...operation, steps };
    notes.push(note);
  };
  for (const step of newlyHeld(change))
    move(
      beforeBegin(design, { ...change, operation }, step),
      `The call to ${nameOfOutward(step)} comes before the transaction.`,
    );
  // Each goes straight after the commit, so the last goes first.
  for (const step of newlyHeld({ ...change, operation }).toReversed())
    move(
      afterCommit(design, operation, step),
      `${nameOfOutward(step)} follows the commit, and a crash in between loses it.`,
    );
  return { operation, notes };
}
