import type { Attempt } from "../../simulate/world.js";
import type { Anomaly } from "./anomaly.js";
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
