import type { LoggedEvent } from "../../model/evidence-events.js";
import { type History, isApplied, isUnconsumed } from "../history.js";
import { type Claim, type EvidenceRule, kindOfEntity, placeOf } from "../rule.js";
import { andOthers, eventName, instant } from "../words.js";

/** Versions that never come closer than this may be log positions or times, which skip by nature. */
const WIDEST_COUNTER_STEP = 10;

/** The versions that an event accounts for: those after `from`, up to `to`. */
interface Stretch {
  readonly from: number;
  readonly to: number;
  readonly event: LoggedEvent;
}

type Loss = Pick<Claim, "confidence" | "message" | "version"> & { readonly event: LoggedEvent; readonly what: string };

function neverConsumed({ events }: History): Loss | undefined {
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

function stretchesOf({ events, kindOf }: History): Stretch[] {
  const stretches: Stretch[] = [];
  let newest = Number.NEGATIVE_INFINITY;
  for (const event of events) {
    const { previousVersion, newVersion } = event;
    if (newVersion === undefined || kindOf(event) !== "write") continue;
    // An event that came after a newer one and was refused did arrive.
    const refusedAsLate = event.consumedAt !== undefined && newVersion < newest;
    if (isApplied(event)) newest = Math.max(newest, newVersion);
    else if (!refusedAsLate) continue;
    const from = previousVersion ?? newVersion - 1;
    stretches.push({ from: Math.min(from, newVersion), to: Math.max(from, newVersion), event });
  }
  return stretches.sort((a, b) => a.from - b.from);
}

function versionGap(history: History): Loss | undefined {
  const [first, ...rest] = stretchesOf(history);
  if (!first) return undefined;
  const gaps: (readonly [Stretch, Stretch])[] = [];
  let reached = first;
  for (const stretch of rest) {
    if (stretch.from > reached.to) gaps.push([reached, stretch]);
    if (stretch.to > reached.to) reached = stretch;
  }
  if (!gaps[0]) return undefined;
  const [before, after] = gaps[0];
  const alwaysSkips = gaps.length === rest.length && gaps.every(([a, b]) => b.to - a.to >= WIDEST_COUNTER_STEP);
  const missing = after.from === before.to + 1 ? `version ${after.from}` : `versions ${before.to + 1} to ${after.from}`;
  const next = after.event.previousVersion === undefined ? `wrote ${after.to}` : `started from ${after.from}`;
  return {
    event: after.event,
    what: `the change to ${missing}`,
    version: before.to + 1,
    confidence: alwaysSkips && after.event.previousVersion === undefined ? "suspected" : "confirmed",
    message: `No applied event accounts for ${missing}: ${eventName(before.event)} reached ${before.to}, and ${eventName(after.event)} ${next}.${andOthers(gaps.length, "gap")}`,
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

export const lostEvent: EvidenceRule = { id: "lost-event", inEvents };
