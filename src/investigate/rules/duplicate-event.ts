import { type History, isApplied } from "../history.js";
import { type Claim, type EvidenceRule, kindOfEntity, placeOf } from "../rule.js";
import { andOthers, listed } from "../words.js";

function inEvents(history: History): Claim | undefined {
  const { entity, events, repeats, kindOf } = history;
  const [repeat] = repeats;
  if (!repeat) return undefined;
  const { id } = repeat;
  const kind = kindOfEntity(entity);
  const applications = events.filter(
    (event) => event.id === id && isApplied(event) && kindOf(event) === kindOf(repeat),
  );
  const workers = new Set(applications.flatMap(({ worker }) => worker ?? []));
  const times = applications.length === 2 ? "twice" : `${applications.length} times`;
  const lines = listed(applications.map(({ line }) => String(line)));
  const repeatedIds = new Set([...repeats].map((event) => event.id));
  return {
    ...placeOf(history, repeat),
    confidence: "confirmed",
    message: `${id} was applied to ${entity} ${times}${workers.size ? `, by ${listed(workers)}` : ""} (lines ${lines}).${andOthers(repeatedIds.size, "event")}`,
    hypotheses: [
      `${id} was delivered again after a lost acknowledgement or a timeout.`,
      workers.size > 1 ? `${listed(workers)} each receive every event.` : `The producer sent ${id} again.`,
    ],
    settledBy: `The broker's delivery count for ${id}, and the producer's log of sends.`,
    fix: {
      title: `Store each ${kind} event's id under a unique key, in the transaction that applies it`,
      effort: "hours",
    },
    repair: `Take back the repeated effect of ${listed(repeatedIds)} on ${entity}, and on anything outside that it reached.`,
    test: `Deliver ${id} twice, once at the same moment: ${entity} must change once.`,
    monitor: `Count ${kind} event ids that are applied more than once; alert on any.`,
  };
}

export const duplicateEvent: EvidenceRule = {
  id: "duplicate-event",
  inEvents,
  question: (subjects) => `Did the repeated events on ${subjects} reach anything outside, such as a payment?`,
};
