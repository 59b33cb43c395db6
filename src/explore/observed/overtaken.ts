import type { Attempt } from "../../simulate/world.js";
import type { Anomaly } from "./anomaly.js";
import type { Trail } from "./trail.js";
import { historyOf } from "./writes.js";

/** The delivery that an already later message got ahead of. */
export function overtaken({ trail }: Anomaly): Attempt | undefined {
  const { events } = historyOf(trail);
  const published = events.flatMap((event) => (event.kind === "publish" ? [event.message.fields] : []));
  const handled = events.flatMap(({ kind, by }) => (kind === "end" && by && published.includes(by.params) ? by : []));
  return handled.find((attempt, index) =>
    handled.slice(0, index).some((earlier) => published.indexOf(earlier.params) > published.indexOf(attempt.params)),
  );
}

/** Whether a message that was waiting at the start has been handled after one that the run sent to the same consumer. */
export function leavesWaiting(trail: Trail): boolean {
  const handled = historyOf(trail).events.flatMap(({ kind, by }) =>
    kind === "start" && by?.program.operation.trigger.kind === "queue" ? by : [],
  );
  return handled.some(
    ({ seat, program }, index) =>
      seat !== undefined &&
      handled.slice(0, index).some((other) => other.seat === undefined && other.program === program),
  );
}
