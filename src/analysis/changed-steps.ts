/** Tells which steps of an operation can do something else once it has been edited. */
import { diffArrays } from "diff";
import { blocksOf, mapBlocks, type Step, type Steps } from "../model/steps.js";
import { type Program, ROWS } from "../simulate/program/types.js";

/** These decide nothing about the steps around them. */
const DEEDS: readonly Step["kind"][] = ["sql", "publish", "call", "get", "set", "add", "remove", "let", "show"];

interface PlacedStep {
  readonly step: Step;
  /** Equal for the same step in the same blocks. */
  readonly text: string;
}

function placed(steps: Steps, within = ""): PlacedStep[] {
  return steps.flatMap((step) => {
    const text = within + JSON.stringify({ ...mapBlocks(step, () => []), span: undefined, prose: undefined });
    return [{ step, text }, ...blocksOf(step).flatMap((block, at) => placed(block, `${text}${at}`))];
  });
}

/** Whether some other step uses a value that one of these gives. */
function feedsOthers({ instructions }: Program, changed: readonly Step[]): boolean {
  const given = new Set<number>();
  let isCounted = false;
  for (const { step, binds } of instructions)
    if (step && changed.includes(step)) for (const slot of binds) given.add(slot);
  // Each statement sets `rows` anew, so only the last one's counts.
  given.delete(ROWS);
  return instructions.some(({ step, uses, binds }) => {
    const isChanged = step !== undefined && changed.includes(step);
    const isFed = !isChanged && uses.some((slot) => (slot === ROWS ? isCounted : given.has(slot)));
    if (binds.includes(ROWS)) isCounted = isChanged;
    return isFed;
  });
}

export interface StepChanges {
  readonly removed: readonly Step[];
  readonly added: readonly Step[];
}

/**
 * The steps that only one version has, where all others do what they did or, behind a new `require`, do so less often.
 * Undefined where the edit reaches further: into a condition, a transaction, a lock or a value that other steps use.
 */
export function changedSteps(before: Program, after: Program): StepChanges | undefined {
  const [old, now] = [placed(before.operation.steps), placed(after.operation.steps)];
  const parts = diffArrays(old, now, { comparator: (a, b) => a.text === b.text });
  const [removed = [], added = []] = (["removed", "added"] as const).map((side) =>
    parts.flatMap((part) => (part[side] ? part.value.map(({ step }) => step) : [])),
  );
  const isConfined =
    removed.every(({ kind }) => DEEDS.includes(kind)) &&
    added.every(({ kind }) => DEEDS.includes(kind) || kind === "require") &&
    !feedsOthers(before, removed) &&
    !feedsOthers(after, added);
  return isConfined ? { removed, added } : undefined;
}
