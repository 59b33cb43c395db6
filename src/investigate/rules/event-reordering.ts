import type { LoggedEvent } from "../../model/evidence/events.js";
import { type History, isApplied, only, sortedBy } from "../history.js";
import { type Claim, type EvidenceRule, kindOfEntity, placeOf } from "../rule.js";
import { andOthers, duration, eventName } from "../words.js";

type Delivery = LoggedEvent & { readonly publishedAt: number; readonly consumedAt: number };

interface Overtaking {
  /** Published first, and consumed after `early` was applied. */
  readonly late: Delivery;
  readonly early: Delivery;
}

function isDelivery(event: LoggedEvent): event is Delivery {
  return event.publishedAt !== undefined && event.consumedAt !== undefined;
}

/** Equal times show no order. A redelivery is a duplicate, not a reordering. */
export function overtakingsIn({ events, repeats }: History): Overtaking[] {
  const deliveries = only(events, isDelivery) as readonly Delivery[];
  const overtakings: Overtaking[] = [];
  let early: Delivery | undefined;
  for (const event of sortedBy(deliveries, (a, b) => a.consumedAt - b.consumedAt || a.publishedAt - b.publishedAt)) {
    if (repeats.has(event)) continue;
    if (early && event.publishedAt < early.publishedAt) overtakings.push({ late: event, early });
    else if (isApplied(event)) early = event;
  }
  return overtakings;
}

function inEvents(history: History): Claim | undefined {
  // A consumer that refuses the late event has done what the fix asks.
  const overtakings = overtakingsIn(history).filter(({ late }) => isApplied(late));
  if (!overtakings[0]) return undefined;
  const { late, early } = overtakings[0];
  const [{ entity }, kind] = [history, kindOfEntity(history.entity)];
  const parallel = late.worker !== early.worker && late.worker !== undefined && early.worker !== undefined;
  return {
    ...placeOf(history, late),
    at: early.consumedAt,
    confidence: "confirmed",
    message: `${eventName(late)} was published ${duration(early.publishedAt - late.publishedAt)} before ${eventName(early)}, and consumed ${duration(late.consumedAt - early.consumedAt)} after it.${andOthers(overtakings.length, "event")}`,
    hypotheses: [
      parallel
        ? `${late.worker} and ${early.worker} consume events of one entity side by side, or their clocks differ.`
        : `Events of ${entity} travel through more than one partition or consumer.`,
      `${late.id} failed at first, and was retried after ${early.id}.`,
    ],
    settledBy: `The partition, offset and delivery count of ${late.id} and ${early.id}.`,
    fix: { title: `Partition ${kind} events by entity, and refuse one older than the stored version`, effort: "hours" },
    repair: `Work out ${entity} again with ${late.id} before ${early.id}, and correct it if the result differs.`,
    test: `Deliver ${early.id} before ${late.id}: ${entity} must end as it does in publish order.`,
    monitor: `Count ${kind} events that are applied after a later one of the same entity; alert on any.`,
  };
}

export const eventReordering: EvidenceRule = {
  id: "event-reordering",
  inEvents,
  question: (subjects) => `Does the result for ${subjects} depend on the order of the events?`,
};
