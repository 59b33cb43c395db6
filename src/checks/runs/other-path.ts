/** One id stands for every place at which an operation can break off. A mend for one branch leaves the others as they are. */
import type { Anomaly } from "../../explore/observed/anomaly.js";
import type { Step } from "../../model/steps.js";
import type { Diagnosis } from "./diagnosis.js";
import { halfDone, interruptionOf } from "./interruptions.js";
import { faultText } from "./phrases.js";

interface Shown {
  readonly anomaly: Anomaly;
  readonly diagnosis: Diagnosis;
}

/** The steps that leave a mark on the struck path, before the fault and after it. */
function pathOf({ anomaly, diagnosis }: Shown): Step[] {
  const interruption = anomaly.kind === "unfinished" && !diagnosis.isRepeat ? interruptionOf(anomaly) : undefined;
  if (interruption?.fault?.fault !== "crash" || interruption.done.length === 0) return [];
  return [...interruption.done, ...interruption.undone].flatMap(({ step }) => step ?? []);
}

/** A sentence on a crash in a branch that shares no such step with the one that is shown, or nothing. */
export function otherPathOf(shown: Shown, alike: readonly Shown[]): string {
  const own = pathOf(shown);
  const isApart = (path: readonly Step[]): boolean => path.length > 0 && !path.some((step) => own.includes(step));
  const other = own.length > 0 ? alike.find((each) => isApart(pathOf(each)))?.anomaly : undefined;
  const fault = other?.kind === "unfinished" && interruptionOf(other)?.fault;
  return fault ? ` Another branch has the same flaw: if ${faultText(fault)}, ${halfDone(other)}.` : "";
}
