/** Finds and changes steps by where they stand in an operation. */

import { variablesOfStep } from "../../analysis/statements.js";
import { isEdge, isEffect } from "../../analysis/steps.js";
import { isLoop } from "../../model/control.js";
import type { Design, Operation } from "../../model/design.js";
import type { Expr, Statement } from "../../model/sql.js";
import { allSteps, blocksOf, mapBlocks, replaceSteps, type Step, type StepOf, type Steps } from "../../model/steps.js";
import { literal } from "../../sql/build.js";
import { equals, ROWS } from "../../sql/compose.js";

export type SqlStep<Kind extends Statement["kind"]> = StepOf<"sql"> & {
  readonly statement: Extract<Statement, { kind: Kind }>;
};

export const TURNED_AWAY = "A request that loses is rejected: answer it with 409.";

export function isSql<Kind extends Statement["kind"]>(step: Step | undefined, kind: Kind): step is SqlStep<Kind> {
  return step?.kind === "sql" && step.statement.kind === kind;
}

export function contains(outer: Step, inner: Step): boolean {
  return allSteps([outer]).includes(inner);
}

/** The steps on the way to one: those before it in each block around it, and the headers of those blocks. */
export function stepsBefore(steps: Steps, target: Step): Step[] {
  const at = steps.findIndex((step) => contains(step, target));
  const holder = steps[at];
  if (!holder || holder === target) return steps.slice(0, Math.max(0, at));
  return [...steps.slice(0, at + 1), ...blocksOf(holder).flatMap((block) => stepsBefore(block, target))];
}

/** The steps after one in its own block. */
export function stepsAfter(steps: Steps, target: Step): Steps {
  const block = [steps, ...allSteps(steps).flatMap(blocksOf)].find((each) => each.includes(target)) ?? [];
  return block.slice(block.indexOf(target) + 1);
}

/** Changes the block in which a step stands. */
export function inBlockOf(steps: Steps, target: Step, change: (block: Steps, at: number) => Steps): Steps {
  const at = steps.indexOf(target);
  if (at >= 0) return change(steps, at);
  const changed = steps.map((step) => mapBlocks(step, (block) => inBlockOf(block, target, change)));
  return changed.every((step, index) => step === steps[index]) ? steps : changed;
}

export function replacing(steps: Steps, old: Step, ...fresh: Steps): Steps {
  return replaceSteps(steps, (step) => (step === old ? fresh : undefined));
}

export function usesRows(step: Step | undefined): boolean {
  return step !== undefined && variablesOfStep(step).includes("rows");
}

/** The outermost first. */
export function loopsAround(steps: Steps, inner: Step): Step[] {
  return allSteps(steps).filter((step) => isLoop(step) && step !== inner && contains(step, inner));
}

/** Runs what follows a write in its block only on a condition. */
export function skippingRest(steps: Steps, write: Step, condition: Expr): Steps {
  return inBlockOf(steps, write, (block, at) => {
    if (usesRows(block[at + 1])) return block;
    const { span } = write;
    const rest = block.slice(at + 1);
    const edge = rest.findIndex(isEdge);
    const isOpen = rest[edge]?.kind === "commit";
    // Where steps follow the commit, they are skipped too, and the other branch ends the transaction.
    const body = isOpen && edge === rest.length - 1 ? rest.slice(0, edge) : rest;
    const otherwise: Steps = isOpen && body === rest ? [{ kind: "commit", span }] : [];
    return body.length ? block.toSpliced(at + 1, body.length, { kind: "if", condition, body, otherwise, span }) : block;
  });
}

/** Makes what follows a write depend on its having matched a row. In a loop only that pass is given up. */
export function checkingRows(steps: Steps, write: Step, condition: Expr = equals(ROWS, literal(1))): Steps {
  if (loopsAround(steps, write).length > 0) return skippingRest(steps, write, condition);
  return inBlockOf(steps, write, (block, at) =>
    usesRows(block[at + 1]) ? block : block.toSpliced(at + 1, 0, { kind: "require", condition, span: write.span }),
  );
}

/** The operations whose steps `change` changes. */
export function changed(
  operations: readonly Operation[],
  change: (operation: Operation) => Steps | undefined,
): Operation[] {
  return operations.flatMap((operation) => {
    const steps = change(operation);
    return steps && steps !== operation.steps ? [{ ...operation, steps }] : [];
  });
}

export function usesVariable(steps: Steps, name: string): boolean {
  return allSteps(steps).some((step) => variablesOfStep(step).includes(name));
}

/** Puts steps after one, and after the check of its row count if it has one. */
export function insertingAfter(steps: Steps, target: Step, ...added: Steps): Steps {
  return inBlockOf(steps, target, (block, at) => block.toSpliced(at + (usesRows(block[at + 1]) ? 2 : 1), 0, ...added));
}

/** Puts steps where what `target` wrote has been committed. */
export function insertingAfterCommit(steps: Steps, target: Step, ...added: Steps): Steps {
  const edge = stepsAfter(steps, target).find(isEdge);
  return insertingAfter(steps, edge?.kind === "commit" ? edge : target, ...added);
}

/** A write moved before the first effect of its block, so that only the request that wins makes it. */
export function claimingFirst(design: Design, steps: Steps, write: Step): Steps {
  return inBlockOf(steps, write, (block, at) => {
    const effect = block.findIndex((step) => isEffect(design, step));
    return effect < 0 || effect > at ? block : block.toSpliced(at, 1).toSpliced(effect, 0, write);
  });
}

export function isReset(step: Step): boolean {
  return step.kind === "clear" || step.kind === "remove" || (step.kind === "set" && step.value.kind === "literal");
}
