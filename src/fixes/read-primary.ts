import { replaceSteps, type Step, type Steps } from "../model/steps.js";
import { changed, racersOf } from "./editing/flow.js";
import type { Technique } from "./types.js";

export function fromPrimary(steps: Steps): Steps {
  return replaceSteps(steps, (step): Step[] | undefined => {
    if (!("replica" in step) || !step.replica) return undefined;
    return [
      step.kind === "forRows" ? { ...step, replica: false, body: fromPrimary(step.body) } : { ...step, replica: false },
    ];
  });
}

export const readPrimary: Technique = {
  rules: ["stale-read", "stale-cache", "lost-update", "double-spend", "check-then-act", "duplicate-creation"],
  propose({ site }) {
    const operations = changed(racersOf(site), ({ steps }) => fromPrimary(steps));
    return operations.length
      ? [{ title: "Read from the primary", tradeOff: "The primary takes these reads too.", edit: { operations } }]
      : [];
  },
};
