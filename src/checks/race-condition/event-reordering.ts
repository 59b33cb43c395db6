import type { Anomaly } from "../../explore/experiments/anomaly.js";
import { historyOf } from "../../explore/outcome/writes.js";
import { named } from "../../model/design.js";
import type { Attempt } from "../../simulate/world.js";
import type { RunRule } from "../runs/diagnosis.js";
import { consequence } from "../runs/phrases.js";
import { staleReadsIn } from "../runs/stale.js";

/** The delivery that an already later message got ahead of. */
function overtaken({ trail }: Anomaly): Attempt | undefined {
  const { events } = historyOf(trail);
  const published = events.flatMap((event) => (event.kind === "publish" ? [event.message.fields] : []));
  const handled = events.flatMap(({ kind, by }) => (kind === "end" && by && published.includes(by.params) ? by : []));
  return handled.find((attempt, index) =>
    handled.slice(0, index).some((earlier) => published.indexOf(earlier.params) > published.indexOf(attempt.params)),
  );
}

export const eventReordering: RunRule = {
  id: "event-reordering",
  diagnose(anomaly, { design }) {
    if (anomaly.kind !== "reordered" && !(anomaly.kind === "unsound" && staleReadsIn(anomaly).length === 0))
      return undefined;
    const late = overtaken(anomaly);
    const { differences } = anomaly;
    const trigger = late?.program.operation.trigger;
    if (!late || trigger?.kind !== "queue" || differences.length === 0) return undefined;
    const { operation } = late.program;
    const { events, writes } = historyOf(anomaly.trail);
    const subject = differences[0]?.fact.subject ?? "";
    const step =
      writes.findLast(({ by }) => by.program.operation === operation)?.step ??
      events.findLast((event) => event.by === late && event.step)?.step;
    return {
      operation,
      detail: [trigger.queue],
      causes: [`order ${operation.name}`],
      severity: "high",
      differences,
      message: `A later message overtakes an earlier one on ${trigger.queue}, and the result is not that of their publish order: ${consequence(differences)}.`,
      test: "Deliver the two messages in reverse, and assert the same result as in their publish order.",
      site: {
        operation,
        step,
        entity: named(design.entities, subject),
        resource: named(design.resources, subject),
        cause: "order",
      },
    };
  },
};
