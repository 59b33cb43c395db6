import { named } from "../../model/design.js";
import { acksByStep, hasLanes } from "../../model/queues.js";
import type { Event, EventOf } from "../../simulate/events.js";
import { isCutOff } from "../../simulate/queues.js";
import type { Message } from "../../simulate/world.js";
import type { Difference } from "../outcome/difference.js";
import { historyOf, isDeed, type Write } from "../outcome/writes.js";
import type { Lab } from "../prepared-design.js";
import type { Trail } from "../search/search.js";

export type QueueObservation =
  /** A consumer went on after its message had been handed to another, and no order of deliveries gives the outcome. */
  | { readonly kind: "overrun"; readonly differences: readonly Difference[]; readonly expected: Trail }
  /** A queue dropped a message for one that said something else. */
  | { readonly kind: "swallowed"; readonly publish: EventOf<"publish">; readonly differences: readonly Difference[] }
  /** A delayed message did `deed`, though `renewal` had since set another time, in `column`, or begun the wait anew. */
  | { readonly kind: "superseded"; readonly deed: Event; readonly renewal: Write; readonly column?: string }
  /** A message comes again for ever. Each delivery has this `end`. */
  | { readonly kind: "unacknowledged"; readonly message: Message; readonly end: EventOf<"end"> };

/** A job that only puts itself off, again and again, is followed so far and no further. Its work is still to come. */
export function isPutOff(trail: Trail): boolean {
  return trail.world.messages.some((message) => {
    if (message.dueAt === undefined || !isCutOff(message)) return false;
    const { events } = historyOf(trail);
    const last = events.find((event) => event.kind === "publish" && event.message.fields === message.fields)?.by;
    const own = events.filter(({ by, kind }) => by === last && kind !== "publish");
    return own.some(({ kind }) => kind === "catch") || !own.some(isDeed);
  });
}

/** What a settled run leaves in a queue, where a consumer forgets its `ack` or a failing message holds others up. */
export function neverAcknowledged({ design }: Lab, trail: Trail): QueueObservation | undefined {
  for (const message of trail.world.messages) {
    if (message.deliveries === 0 || message.passed) continue;
    const end = historyOf(trail).events.findLast(
      (event): event is EventOf<"end"> =>
        event.kind === "end" &&
        event.by?.params === message.fields &&
        event.by.program.operation.name === message.consumer,
    );
    if (!end?.by) continue;
    const isForgotten = end.ending !== "failed" && acksByStep(end.by.program.operation);
    if (isForgotten || (end.ending === "failed" && hasLanes(named(design.queues, message.queue))))
      return { kind: "unacknowledged", message, end };
  }
  return undefined;
}
