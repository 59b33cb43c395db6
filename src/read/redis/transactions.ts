import { allSteps, blocksOf, type Step, type Steps } from "../../model/steps.js";

type Fault = [message: string, mend: string];

const IN_SCRIPT: Fault = ["a script cannot hold WATCH, MULTI or EXEC", "It already runs as one step: remove this."];
const NESTED: Fault = ["Redis refuses this between MULTI and EXEC", "Put WATCH before MULTI, and use one MULTI at a time."];
const UNCLOSED: Fault = ["this MULTI has no EXEC", "Write `redis EXEC` after its commands, at the same indent."];
const UNOPENED: Fault = ["no MULTI is open here", "Write `redis MULTI` before the commands, at the same indent."];
const GOES_ON: Fault = ["the steps after this DISCARD are still before the EXEC", "End the request after it, with `reject` or `return`."];

function isCommand({ redis }: Step, ...names: readonly string[]): boolean {
  return names.includes(redis?.name ?? "");
}

/** The commands that are out of place. Where there are none, the text alone shows which commands are queued. */
export function transactionFaults(steps: Steps): Map<Step, Fault> {
  const faults = new Map<Step, Fault>();
  const walk = (block: Steps, isQueued: boolean): void => {
    let open: Step | undefined;
    for (const step of block) {
      if (isCommand(step, "MULTI", "WATCH") && (isQueued || open)) faults.set(step, NESTED);
      else if (isCommand(step, "MULTI")) open = step;
      else if (isCommand(step, "DISCARD") && isQueued) {
        if (!["end", "again"].includes(block.at(-1)?.kind ?? "")) faults.set(step, GOES_ON);
      } else if (isCommand(step, "EXEC", "DISCARD")) {
        if (!open) faults.set(step, UNOPENED);
        open = undefined;
      } else if (step.kind === "atomic" && !step.redis) {
        for (const inner of allSteps(step.body))
          if (isCommand(inner, "WATCH", "UNWATCH", "MULTI", "EXEC", "DISCARD")) faults.set(inner, IN_SCRIPT);
      } else for (const inner of blocksOf(step)) walk(inner, isQueued || open !== undefined);
    }
    if (open) faults.set(open, UNCLOSED);
  };
  walk(steps, false);
  return faults;
}
