import { isEdge, mainSteps } from "../../analysis/steps.js";
import type { Isolation } from "../../model/sql.js";
import { allSteps, blocksOf, isOutwardStep, mapBlocks, type Step, type Steps } from "../../model/steps.js";
import { writesRows } from "../../sql/writes.js";
import { usesRows } from "./flow.js";

/** The steps of each transaction, in the order written, with the blocks that open inside it. */
export function transactionsIn(steps: Steps): Step[][] {
  const all: Step[][] = [];
  /** Gives the transaction that is open after the block. */
  const walk = (block: Steps, from: Step[] | undefined): Step[] | undefined =>
    block.reduce((open, step) => {
      if (step.kind === "begin") return all[all.push([]) - 1];
      if (step.kind === "commit" || step.kind === "rollback") return undefined;
      open?.push(step);
      // A handler starts after a rollback, and a block that ends the request leads nowhere.
      const ends = blocksOf(step).flatMap((inner, at) => {
        const after = walk(inner, step.kind === "try" && at > 0 ? undefined : open);
        return inner.at(-1)?.kind === "end" ? [] : [after];
      });
      return ends.length > 0 ? ends.find(Boolean) : open;
    }, from);
  walk(steps, undefined);
  return all;
}

/** The steps as they must be inside one transaction: no edges of their own, and a commit before each `return`. */
function merged(steps: Steps): Steps {
  return steps.flatMap((step, index): Steps => {
    if (isEdge(step)) return [];
    if (step.kind === "parallel") return merged(step.body);
    const isReturn = step.kind === "end" && step.ending === "ok" && steps[index - 1]?.kind !== "rollback";
    return isReturn ? [{ kind: "commit", span: step.span }, step] : [mapBlocks(step, merged)];
  });
}

/** From the first of the members to the last, with the checks of its row count and every transaction they touch. */
function extent(block: Steps, first: number, last: number): [start: number, end: number] {
  const opening = block.slice(0, first).findLastIndex(isEdge);
  const start = block[opening]?.kind === "begin" ? opening : first;
  let end = last;
  while (usesRows(block[end + 1])) end++;
  if (block.slice(start, end + 1).findLast(isEdge)?.kind !== "begin") return [start, end];
  const closing = block.findIndex((step, index) => index > end && step.kind === "commit");
  return [start, closing < 0 ? block.length - 1 : closing];
}

/**
 * Puts the members into one transaction, which takes in those that they were in. The same list comes back when that
 * is so already, or cannot be done: after a `catch`, the transaction would be gone.
 */
export function inOneTransaction(block: Steps, members: Steps, isolation?: Isolation): Steps {
  const holdsOne = (step: Step): boolean => allSteps([step]).some((inner) => members.includes(inner));
  const [first, last] = [block.findIndex(holdsOne), block.findLastIndex(holdsOne)];
  const only = block[first];
  if (!only) return block;
  const [start, end] = extent(block, first, last);
  const [opening = only, ...rest] = block.slice(start, end + 1);
  if (opening === only && first === last && !members.includes(only) && only.kind !== "parallel") {
    const inner = mapBlocks(only, (body) => inOneTransaction(body, members, isolation));
    return inner === only ? block : block.with(first, inner);
  }
  if (opening.kind === "begin" && !rest.slice(0, -1).some(isEdge)) {
    return isolation && isolation !== opening.isolation ? block.with(start, { ...opening, isolation }) : block;
  }
  const range = [opening, ...rest];
  const isAtomicAlready = rest.length === 0 && opening.kind === "sql" && !isolation;
  if (isAtomicAlready || allSteps(range).some(({ kind }) => kind === "try")) return block;
  const { span } = opening;
  const level = isolation ?? range.find((step) => step.kind === "begin")?.isolation;
  const body = merged(range);
  const closing: Steps = body.at(-1)?.kind === "end" ? [] : [{ kind: "commit", span }];
  return block.toSpliced(
    start,
    range.length,
    { kind: "begin", ...(level && { isolation: level }), span },
    ...body,
    ...closing,
  );
}

/** The steps that write rows, apart from those of a `catch`, which runs after a rollback. */
export function mainWrites(steps: Steps): Step[] {
  return mainSteps(steps).filter(writesRows);
}

/** All the writes in one transaction; a single write needs none. */
export function writingAtOnce(steps: Steps): Steps {
  const writes = mainWrites(steps);
  return writes.length > 1 ? inOneTransaction(steps, writes) : steps;
}

/** A transaction for each stretch of writes that no call or message divides. What lies between them stays committed. */
export function writingInStretches(steps: Steps): Steps {
  const stretchesOf = (block: Steps): Step[][] => {
    const stretches: Step[][] = [[]];
    const inner: Step[][] = [];
    for (const step of block) {
      if (allSteps([step]).some(isOutwardStep)) {
        stretches.push([]);
        inner.push(...blocksOf(step).flatMap(stretchesOf));
      } else stretches.at(-1)?.push(...mainWrites([step]));
    }
    return [...inner, ...stretches];
  };
  return stretchesOf(steps)
    .filter(({ length }) => length > 1)
    .reduce((at, writes) => inOneTransaction(at, writes), steps);
}

/** One transaction from a step to the last write after it. */
export function holdingFrom(steps: Steps, first: Step, isolation?: Isolation): Steps {
  const all = allSteps(steps);
  return inOneTransaction(
    steps,
    [first, ...mainWrites(steps).filter((write) => all.indexOf(write) > all.indexOf(first))],
    isolation,
  );
}
