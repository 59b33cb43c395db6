import { positionOf } from "../../analysis/steps.js";
import type { Anomaly, AnomalyOf } from "../../explore/observed/anomaly.js";
import { isSameHome } from "../../explore/observed/differences.js";
import { historyOf, isDeed } from "../../explore/observed/writes.js";
import { memoised } from "../../model/collections.js";
import type { Operation } from "../../model/design.js";
import { isMereRepeat } from "../../model/faults.js";
import type { Event, EventOf } from "../../simulate/events.js";
import type { Attempt } from "../../simulate/world.js";
import { isOutward } from "./events.js";
import { leftovers, unremoved } from "./leftovers.js";
import { consequence, faultText, lineOf } from "./phrases.js";

/** What the operation that a fault struck, or that turned its caller away, did and left undone. */
export interface Interruption {
  readonly fault?: EventOf<"fault">;
  readonly attempt: Attempt;
  readonly operation: Operation;
  /** Its writes that stand, its effects and its messages. */
  readonly done: readonly Event[];
  /** Those of the run that went well which it never made. */
  readonly undone: readonly Event[];
  /** "If the process dies before the commit". */
  readonly opening: string;
  /** Findings of different rules at one place of an operation have one cause. */
  readonly cause: string;
}

function deedsIn(trail: AnomalyOf<"unfinished">["trail"], isOwn: (attempt: Attempt | undefined) => boolean): Event[] {
  const { events, writes } = historyOf(trail);
  return events.filter(
    (event) => isOwn(event.by) && (isOutward(event) ? isDeed(event) : writes.some((write) => write.event === event)),
  );
}

/** "When it turns its caller away on line 12". */
function endingText(end: EventOf<"end"> | undefined): string {
  const hasCaller = end?.by?.program.operation.trigger.kind === "request";
  const how = { ok: "returns", rejected: hasCaller ? "turns its caller away" : "gives up", failed: "fails" }[
    end?.ending ?? "failed"
  ];
  return `When it ${how}${end?.step ? ` on ${lineOf(end.step)}` : ""}`;
}

export const interruptionOf = memoised((anomaly: AnomalyOf<"unfinished">): Interruption | undefined => {
  const { trail, expected } = anomaly;
  const fault = faultIn(anomaly);
  const end = historyOf(trail).events.find((event): event is EventOf<"end"> => event.kind === "end");
  const attempt = fault?.by ?? end?.by;
  if (!attempt) return undefined;
  const { operation } = attempt.program;
  const done = deedsIn(trail, (by) => by === attempt);
  const count = (events: readonly Event[], { step }: Event): number =>
    events.filter((event) => event.step === step).length;
  const due = expected ? deedsIn(expected, (by) => by?.program.operation === operation) : [];
  const undone = due.filter((event) => count(due, event) > count(done, event));
  const opening = fault ? `If ${faultText(fault)}` : endingText(end);
  const cause = `fault ${operation.name} ${isMereRepeat(fault?.fault) ? "again" : positionOf(operation, done.at(-1)?.step)}`;
  return { fault, attempt, operation, done, undone, opening, cause };
});

/** What was rightly done only sets the scene for what is missing. */
const MOST_DONE = 1;

/** "orders has a new row, but packing_slips lacks a row". */
export function halfDone(anomaly: AnomalyOf<"unfinished">): string {
  const { differences, leftBehind, trail } = anomaly;
  const struck = faultIn({ trail });
  const failed = struck?.fault === "failure" && struck.step?.kind === "call" ? struck.step.external : undefined;
  const missing = differences.filter(
    (difference) =>
      difference.kind !== "extra" &&
      !leftBehind.some(({ fact }) => isSameHome(fact, difference.fact) && fact.kind === "row"),
  );
  if (leftBehind.length === 0) {
    const isOnlyTheCall = differences.every(({ kind, fact }) => kind === "missing" && fact.subject === failed);
    return isOnlyTheCall ? "that call is never made again" : consequence(differences);
  }
  const undone = [...unremoved(anomaly), ...(missing.length > 0 ? [consequence(missing)] : [])];
  return undone.length > 0 && differences !== leftBehind
    ? `${leftovers(anomaly, MOST_DONE)}, but ${undone.join(", and ")}`
    : `the work is given up, yet ${leftovers(anomaly)}`;
}

export function faultTest({ operation, fault }: Interruption, assertion: string): string {
  return fault
    ? `Run ${operation.name} so that ${faultText(fault)}, let it recover, and assert that ${assertion}.`
    : `Make ${operation.name} turn its caller away there, and assert that ${assertion}.`;
}

export function faultIn({ trail }: Pick<Anomaly, "trail">): EventOf<"fault"> | undefined {
  return (
    trail.world.fault && historyOf(trail).events.findLast((event): event is EventOf<"fault"> => event.kind === "fault")
  );
}
