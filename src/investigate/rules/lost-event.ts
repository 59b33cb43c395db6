import type { LoggedEvent } from "../../model/evidence/events.js";
import { type History, isApplied, isUnconsumed, only, sortedBy } from "../history.js";
import { type Claim, type EvidenceRule, kindOfEntity, placeOf } from "../rule.js";
import { andOthers, eventName, instant } from "../words.js";

/** Versions that never come closer than this may be log positions or times, which skip by nature. */
const WIDEST_COUNTER_STEP = 10;

/** An event accounts for the versions after its start, up to its end. */
const startOf = ({ previousVersion, newVersion = 0 }: LoggedEvent): number =>
  Math.min(previousVersion ?? newVersion - 1, newVersion);
const endOf = ({ previousVersion, newVersion = 0 }: LoggedEvent): number =>
  Math.max(previousVersion ?? newVersion, newVersion);

type Loss = Pick<Claim, "confidence" | "message" | "version"> & { readonly event: LoggedEvent; readonly what: string };

function neverConsumed({ events }: History): Loss | undefined {
  if (!events.some(isUnconsumed)) return undefined;
  const consumed = events.filter(
    ({ consumedAt, publishedAt }) => consumedAt !== undefined && publishedAt !== undefined,
  );
  const lastPublished = consumed.reduce((last, { publishedAt = 0 }) => Math.max(last, publishedAt), 0);
  const lost = events.filter((event) => isUnconsumed(event) && (event.publishedAt ?? 0) < lastPublished);
  if (!lost[0]) return undefined;
  const { id, publishedAt = 0, newVersion } = lost[0];
  const later = consumed.find((event) => (event.publishedAt ?? 0) > publishedAt);
  return {
    event: lost[0],
    what: id,
    version: newVersion,
    confidence: "confirmed",
    message: `${id} was published at ${instant(publishedAt)} and never consumed, while the later ${later?.id} was.${andOthers(lost.length, "event")}`,
  };
}

/** The writes that arrived, by version. One that came after a newer one and was refused did arrive. */
function chainOf({ events, kindOf }: History): readonly LoggedEvent[] {
  let newest = Number.NEGATIVE_INFINITY;
  const refusedAsLate = new Set<LoggedEvent>();
  const versioned = only(events, (event) => event.newVersion !== undefined && kindOf(event) === "write");
  for (const event of versioned) {
    const { newVersion = 0, consumedAt } = event;
    if (isApplied(event)) newest = Math.max(newest, newVersion);
    else if (consumedAt !== undefined && newVersion < newest) refusedAsLate.add(event);
  }
  const arrived = only(versioned, (event) => isApplied(event) || refusedAsLate.has(event));
  return sortedBy(arrived, (a, b) => startOf(a) - startOf(b));
}

function versionGap(history: History): Loss | undefined {
  const chain = chainOf(history);
  const gaps: (readonly [LoggedEvent, LoggedEvent])[] = [];
  let furthest: LoggedEvent | undefined;
  for (const event of chain) {
    if (furthest && startOf(event) > endOf(furthest)) gaps.push([furthest, event]);
    if (!furthest || endOf(event) > endOf(furthest)) furthest = event;
  }
  if (!gaps[0]) return undefined;
  const [before, after] = gaps[0];
  const [reached, resumed] = [endOf(before), startOf(after)];
  const stated = after.previousVersion !== undefined;
  const alwaysSkips =
    gaps.length === chain.length - 1 && gaps.every(([a, b]) => endOf(b) - endOf(a) >= WIDEST_COUNTER_STEP);
  const missing = resumed === reached + 1 ? `version ${resumed}` : `versions ${reached + 1} to ${resumed}`;
  const next = stated ? `started from ${after.previousVersion}` : `wrote ${after.newVersion}`;
  return {
    event: after,
    what: `the change to ${missing}`,
    version: reached + 1,
    confidence: alwaysSkips && !stated ? "suspected" : "confirmed",
    message: `No applied event accounts for ${missing}: ${eventName(before)} reached ${reached}, and ${eventName(after)} ${next}.${andOthers(gaps.length, "gap")}`,
  };
}

function inEvents(history: History): Claim | undefined {
  const [unconsumed, gap] = [neverConsumed(history), versionGap(history)];
  const loss = unconsumed ?? gap;
  if (!loss) return undefined;
  const { event, what, confidence, version } = loss;
  const [{ entity }, kind] = [history, kindOfEntity(history.entity)];
  return {
    ...placeOf(history, event),
    version,
    confidence,
    message: unconsumed && gap ? `${unconsumed.message} ${gap.message}` : loss.message,
    hypotheses: [
      unconsumed
        ? `${what} was acknowledged before it was handled, or lies in a dead-letter queue.`
        : "The write committed and its event was never published.",
      `The export leaves ${what} out.`,
    ],
    settledBy: `The broker's and the dead-letter queue's record of ${what}, and the primary's history of ${entity}.`,
    fix: { title: `Publish ${kind} events from an outbox, and acknowledge each only once applied`, effort: "days" },
    repair: `Recover ${what} from the broker or the primary, and rebuild ${entity} in its consumers in order.`,
    test: `Stop the producer after its commit, and the consumer before its own: each change to ${entity} must still arrive.`,
    monitor: `Alert on a gap in the versions of ${kind}, and on the age of its oldest unconsumed event.`,
  };
}

export const lostEvent: EvidenceRule = {
  id: "lost-event",
  inEvents,
  question: (subjects) => `Is the log complete for ${subjects}, or was it filtered or sampled?`,
};
