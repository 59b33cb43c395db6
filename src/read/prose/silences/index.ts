import { groupsOf } from "../../../model/collections.js";
import { allSteps, replaceSteps, type Step, type Steps } from "../../../model/steps.js";
import type { UnstatedDraft } from "../../draft.js";
import { isEffect } from "../statements.js";
import type { Reading } from "../steps/reading.js";
import { withGuardedMoves } from "./moves.js";
import { withTransaction } from "./transaction.js";

/** What a flow's text leaves open becomes a question: its steps hold both answers, under `if NAME`. */

const silenceTested = (step: Step): string | undefined =>
  step.kind === "if" && step.condition.kind === "variable" ? step.condition.name : undefined;

/** Whether a flow stops does not matter once it has nothing left to do. */
function withoutIdleStops(reading: Reading, steps: Steps): Steps {
  const all = allSteps(steps);
  const idle = new Set(all.slice(all.findLastIndex(isEffect) + 1));
  return replaceSteps(steps, (step) =>
    idle.has(step) && reading.silences.has(silenceTested(step) ?? "") ? [] : undefined,
  );
}

export function withSilences(reading: Reading, read: Steps): { steps: Steps; unstated: UnstatedDraft[] } {
  const steps = withGuardedMoves(reading, withTransaction(reading, withoutIdleStops(reading, read)));
  const tested = new Set(allSteps(steps).map(silenceTested));
  return {
    steps,
    unstated: [...reading.silences.values()].filter(({ name, yes, no }) => yes ?? no ?? tested.has(name)),
  };
}

/** Flows that leave one thing open share its question. */
export function joined(silences: readonly UnstatedDraft[]): UnstatedDraft[] {
  return groupsOf(silences, ({ name }) => name).map((group) => ({
    ...group[0],
    yes: group.flatMap(({ yes = [] }) => yes),
    no: group.flatMap(({ no = [] }) => no),
  }));
}
