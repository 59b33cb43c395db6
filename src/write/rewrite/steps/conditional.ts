/** A fix is made to the steps with every silence at yes. This puts the `if NAME:` blocks back around them. */
import type { Operation } from "../../../model/design.js";
import { allSteps, blocksOf, mapBlocks, replaceSteps, type Step, type Steps } from "../../../model/steps.js";
import type { ChangeOf } from "../../changes.js";

/** Where a step is written tells it apart. One that a fix adds borrows a neighbour's place, but seldom has its kind. */
function isSame(a: Step, b: Step | undefined): boolean {
  return a.span.start === b?.span.start && a.kind === b.kind;
}

function eachBlock(steps: Steps, change: (block: Steps) => Steps): Steps {
  return change(steps.map((step) => mapBlocks(step, (block) => eachBlock(block, change))));
}

/** Puts the steps that came from one branch of `choice` back into it. The other branch goes with the first of them. */
function rewrapped(steps: Steps, choice: Step, branch: Steps): Steps {
  let isFirst = true;
  return eachBlock(steps, (block) => {
    const isMember = (step: Step): boolean => branch.some((own) => isSame(own, step));
    const [first, last] = [block.findIndex(isMember), block.findLastIndex(isMember)];
    if (first < 0) return block;
    const run = block.slice(first, last + 1);
    const wrapped = mapBlocks(choice, (own) => (own === branch ? run : own.filter(() => isFirst)));
    isFirst = false;
    return block.toSpliced(first, run.length, wrapped);
  });
}

/** Puts a step that left nothing behind back beside its nearest neighbour that is still there. */
function reinserted(steps: Steps, step: Step, siblings: Steps): Steps {
  const all = allSteps(steps);
  const at = siblings.indexOf(step);
  const [before, after] = [siblings.slice(0, at).reverse(), siblings.slice(at + 1)].map((side) =>
    side.map((own) => all.findLast((each) => isSame(own, each))).find(Boolean),
  );
  if (!before && !after) return [step, ...steps];
  return replaceSteps(steps, (each) => {
    if (each !== (before ?? after)) return undefined;
    return before ? [each, step] : [step, each];
  });
}

function reopened(steps: Steps, written: Steps, chosen: Steps): Steps {
  const taken = allSteps(chosen);
  const counterpart = (step: Step): Step | undefined => taken.find((each) => each.span.start === step.span.start);
  const restore = (current: Steps, block: Steps): Steps =>
    block.reduceRight((result, step) => {
      const kept = counterpart(step);
      if (kept && isSame(kept, step)) return withCondition(blocksOf(step).reduce(restore, result), step, kept);
      if (kept)
        return replaceSteps(result, (each) => (isSame(each, kept) && step.kind === "require" ? [step] : undefined));
      const branch = blocksOf(step).find((each) => allSteps(each).some(counterpart));
      return branch ? rewrapped(restore(result, branch), step, branch) : reinserted(result, step, block);
    }, current);
  return restore(steps, written);
}

/** A test such as `locked and rows = 0` gets its silence back, unless the fix has changed it. */
function withCondition(steps: Steps, written: Step, chosen: Step): Steps {
  if (!("condition" in written && "condition" in chosen)) return steps;
  const isAsChosen = (step: Step): boolean =>
    isSame(step, chosen) && "condition" in step && JSON.stringify(step.condition) === JSON.stringify(chosen.condition);
  return eachBlock(steps, (block) =>
    block.map((step) => (isAsChosen(step) ? { ...step, condition: written.condition } : step)),
  );
}

/** The change as one between two versions of the steps as they are written. */
export function asWritten(change: ChangeOf<"steps">): ChangeOf<"steps"> {
  const { conditional, steps: chosen } = change.before;
  if (!conditional) return change;
  const opened = (operation: Operation): Operation => ({
    ...operation,
    steps: reopened(operation.steps, conditional, chosen),
  });
  return { ...change, before: opened(change.before), after: opened(change.after) };
}
