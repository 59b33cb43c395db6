import { historyOf, type Write } from "../../explore/observed/writes.js";
import { isTime } from "../../simulate/generated.js";
import type { Rule } from "../rule.js";
import { siteOfHome } from "../runs/events.js";
import { faultIn } from "../runs/interruptions.js";
import { consequence, lineOf } from "../runs/phrases.js";
import { checkThenAct } from "./check-then-act.js";

function setsTime({ before, after = {} }: Write): boolean {
  return Object.entries(after).some(([column, value]) => isTime(value) && value !== before?.[column]);
}

/** Taking a lock or a lease is a check too. Its holder goes on after it has run out and another has taken over. */
export const lapsedLease: Rule = {
  ...checkThenAct,
  diagnose(anomaly, { design }) {
    const fault = faultIn(anomaly);
    if (anomaly.kind !== "unsound" || fault?.fault !== "expiry" || anomaly.differences.length === 0) return undefined;
    const { differences, trail } = anomaly;
    const { events, writes } = historyOf(trail);
    const lapse = events.indexOf(fault);
    const isOfHolder = ({ by }: Write): boolean => events.findIndex((event) => event.by === by) < lapse;
    const later = writes.filter(({ at }) => at > lapse);
    const late = later.findLast(isOfHolder);
    // A lease in a row is taken over in that row, and not by whoever happens to write next.
    const leases = fault.resource ? [] : writes.filter((own) => own.by === late?.by && own.at < lapse && setsTime(own));
    const takesOver = (write: Write): boolean => leases.length === 0 || leases.some(({ id }) => id === write.id);
    const successor = later.find((write) => !isOfHolder(write) && takesOver(write));
    if (!late || !successor) return undefined;
    const [{ operation }, { operation: rival }] = [late.by.program, successor.by.program];
    const lease = fault.resource ?? "its lease";
    return {
      operation,
      detail: [fault.resource ?? late.subject],
      causes: [`interleaved ${operation.name}`, `interleaved ${rival.name}`],
      askedAs: ["partial-write", operation.name],
      severity: "high",
      differences,
      message: `It still writes on ${lineOf(late.step)} after ${lease} has run out and ${rival === operation ? "another run" : rival.name} has taken over. As a result ${consequence(differences)}.`,
      test: `Pause ${operation.name} until ${lease} runs out, let ${rival.name} take over, and assert that the paused run writes nothing more.`,
      site: { ...siteOfHome(design, late), operation, rival, step: late.step },
    };
  },
};
