import { allSteps, blocksOf, type Step, type Steps } from "../../model/steps.js";

type Fault = [message: string, mend: string];

const IN_SCRIPT: Fault = ["a script cannot hold WATCH, MULTI or EXEC", "It already runs as one step: remove this."];
const NESTED: Fault = [
  "Redis refuses this between MULTI and EXEC",
  "Put WATCH before MULTI, and use one MULTI at a time.",
];
const UNCLOSED: Fault = ["this MULTI has no EXEC", "Write `redis EXEC` after its commands, at the same indent."];
const UNOPENED: Fault = ["no MULTI is open here", "Write `redis MULTI` before the commands, at the same indent."];
const GOES_ON: Fault = [
  "the steps after this DISCARD are still before the EXEC",
  "End the request after it, with `reject` or `return`.",
];

function isCommand({ redis }: Step, ...names: readonly string[]): boolean {
  return names.includes(redis?.name ?? "");
}

/** `isQueued` where the whole block stands between a MULTI and its EXEC. */
function faultOf(step: Step, block: Steps, isQueued: boolean, isOpen: boolean): Fault | undefined {
  if (isCommand(step, "MULTI", "WATCH")) return isQueued || isOpen ? NESTED : undefined;
  if (isCommand(step, "DISCARD") && isQueued)
    return ["end", "again"].includes(block.at(-1)?.kind ?? "") ? undefined : GOES_ON;
  return isCommand(step, "EXEC", "DISCARD") && !isOpen ? UNOPENED : undefined;
}

function faultsWithin(step: Step, isQueued: boolean): [Step, Fault][] {
  if (step.kind !== "atomic") return blocksOf(step).flatMap((block) => faultsIn(block, isQueued));
  return allSteps(step.body)
    .filter((inner) => isCommand(inner, "WATCH", "UNWATCH", "MULTI", "EXEC", "DISCARD"))
    .map((inner) => [inner, IN_SCRIPT]);
}

function faultsIn(block: Steps, isQueued: boolean): [Step, Fault][] {
  const faults: [Step, Fault][] = [];
  let open: Step | undefined;
  for (const step of block) {
    const fault = faultOf(step, block, isQueued, open !== undefined);
    if (fault) faults.push([step, fault]);
    else if (isCommand(step, "MULTI", "EXEC", "DISCARD")) open = isCommand(step, "MULTI") ? step : undefined;
    faults.push(...faultsWithin(step, isQueued || open !== undefined));
  }
  return open ? [...faults, [open, UNCLOSED]] : faults;
}

/** The commands that are out of place. Where there are none, the text alone shows which commands are queued. */
export function transactionFaults(steps: Steps): Map<Step, Fault> {
  return new Map(faultsIn(steps, false));
}
