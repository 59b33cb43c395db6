import type { Trail } from "../../explore/observed/trail.js";
import { historyOf, type Write } from "../../explore/observed/writes.js";
import type { Event, EventOf } from "../../simulate/events.js";
import { isTime } from "../../simulate/generated.js";
import type { Rule } from "../rule.js";
import { siteOfHome } from "../runs/events.js";
import { faultIn } from "../runs/interruptions.js";
import { consequence, lineOf } from "../runs/phrases.js";
import { checkThenAct } from "./check-then-act.js";

function setsTime({ before, after = {} }: Write): boolean {
  return Object.entries(after).some(([column, value]) => isTime(value) && value !== before?.[column]);
}

function uses(event: Event, resource: string): boolean {
  return event.kind === "lock" ? event.resource === resource : "cell" in event && event.cell.resource === resource;
}

/** The holder's last write, and the first of another who had taken the lease by then. */
function takeoverIn(trail: Trail, fault: EventOf<"fault">): { late: Write; successor: Write } | undefined {
  const { events, writes } = historyOf(trail);
  const { resource } = fault;
  const lapse = events.indexOf(fault);
  const earlier = events.slice(0, lapse);
  const leases = resource ? [] : writes.filter((write) => write.at < lapse && setsTime(write));
  const takers = resource ? earlier.filter((event) => uses(event, resource)) : leases;
  // A lease may have been there from the start.
  const holders = (takers.length > 0 ? takers : earlier).map(({ by }) => by);
  const later = writes.filter(({ at }) => at > lapse);
  const late = later.findLast(({ by }) => holders.includes(by));
  if (!late) return undefined;
  const rows = leases.filter(({ by }) => by === late.by);
  // A lease is taken over in its own row or entry, and not by whoever happens to write next.
  const hasTaken = ({ by, id, standsAt }: Write): boolean =>
    resource
      ? events.slice(lapse, late.at).some((event) => event.by === by && uses(event, resource))
      : standsAt < late.at && (rows.length === 0 || rows.some((row) => row.id === id));
  const successor = later.find((write) => write.by !== late.by && hasTaken(write));
  return successor && { late, successor };
}

/** Taking a lock or a lease is a check too. Its holder goes on after it has run out and another has taken over. */
export const lapsedLease: Rule = {
  ...checkThenAct,
  diagnose(anomaly, { design }) {
    const fault = faultIn(anomaly);
    if (anomaly.kind !== "unsound" || fault?.fault !== "expiry" || anomaly.differences.length === 0) return undefined;
    const { differences, trail } = anomaly;
    const takeover = takeoverIn(trail, fault);
    if (!takeover) return undefined;
    const { late, successor } = takeover;
    const [{ operation }, { operation: rival }] = [late.by.program, successor.by.program];
    const lease = fault.resource ?? "its lease";
    return {
      operation,
      detail: [fault.resource ?? late.subject],
      causes: [`interleaved ${operation.name}`],
      askedAs: ["partial-write", operation.name],
      severity: "high",
      differences,
      message: `It still writes on ${lineOf(late.step)} after ${lease} has run out and ${rival === operation ? "another run" : rival.name} has taken over. As a result ${consequence(differences)}.`,
      test: `Pause ${operation.name} until ${lease} runs out, let ${rival.name} take over, and assert that the paused run writes nothing more.`,
      site: { ...siteOfHome(design, late), operation, rival, step: late.step },
    };
  },
};
