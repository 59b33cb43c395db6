import { named } from "../../model/design.js";
import { acksByStep, hasLanes } from "../../model/queues.js";
import type { EventOf } from "../../simulate/events.js";
import { isCutOff } from "../../simulate/queues.js";
import type { QueueAnomaly } from "../observed/anomaly.js";
import type { Trail } from "../observed/trail.js";
import { historyOf, isDeed } from "../observed/writes.js";
import type { Lab } from "../prepared-design.js";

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
export function neverAcknowledged({ design }: Lab, trail: Trail): QueueAnomaly | undefined {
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
