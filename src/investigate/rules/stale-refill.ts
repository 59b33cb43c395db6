import type { LoggedEvent } from "../../model/evidence/events.js";
import { type Divergence, driftOf, type EntityComparison, mayBeBehind, minus } from "../comparison.js";
import { type History, isApplied, sortedBy, timeOf } from "../history.js";
import { type Claim, type EvidenceFacts, type EvidenceRule, kindOfEntity, placeOf } from "../rule.js";
import { eventName, held } from "../words.js";

interface Refill {
  readonly fill: LoggedEvent;
  readonly invalidation: LoggedEvent;
  /** Whether the log itself shows that what was filled was old by then. */
  readonly old: boolean;
}

export function refillAdvice(entity: string, cache: string): Pick<Claim, "fix" | "repair" | "test" | "monitor"> {
  const kind = kindOfEntity(entity);
  return {
    fix: {
      title: `Fill ${kind} in ${cache} from the primary, and refuse a fill with an older version`,
      effort: "hours",
    },
    repair: `Remove ${entity} from ${cache} once the source that it fills from is up to date; any sooner, the old value comes back.`,
    test: `Hold back a read of ${entity}, write and invalidate it, then let the read fill ${cache}: the old version must not stay.`,
    monitor: `Count fills of ${kind} whose version is below that of the last invalidation; alert on any.`,
  };
}

const filledVersion = (fill: LoggedEvent): number | undefined => fill.newVersion ?? fill.previousVersion;

/** `change` is the write or invalidation with the newest version so far. */
function isSuperseded(fill: LoggedEvent, change: LoggedEvent): boolean {
  const lead = minus(filledVersion(fill), change.newVersion);
  if (lead !== undefined) return lead < 0;
  const leadOverPrevious = minus(filledVersion(fill), change.previousVersion);
  if (leadOverPrevious !== undefined) return leadOverPrevious <= 0;
  return fill.newValue !== undefined && fill.newValue === change.previousValue && fill.newValue !== change.newValue;
}

function isNewer(event: LoggedEvent, change: LoggedEvent | undefined): boolean {
  const facts = event.newVersion ?? event.previousVersion ?? event.previousValue;
  return (
    facts !== undefined && (change?.newVersion === undefined || (minus(event.newVersion, change.newVersion) ?? 0) > 0)
  );
}

/** A write makes the old version stale once it is published, however late a replica consumes it. */
function inEffectOrder({ events, kindOf, timed }: History): readonly LoggedEvent[] {
  const momentOf = (event: LoggedEvent): number =>
    (kindOf(event) === "write" ? event.publishedAt : undefined) ?? timeOf(event) ?? 0;
  return timed ? sortedBy(events, (a, b) => momentOf(a) - momentOf(b)) : events;
}

function refillsIn(history: History): Refill[] {
  const { events, kindOf } = history;
  if (!events.some((event) => kindOf(event) === "fill")) return [];
  const refills: Refill[] = [];
  let invalidation: LoggedEvent | undefined;
  let change: LoggedEvent | undefined;
  for (const event of inEffectOrder(history)) {
    if (!isApplied(event)) continue;
    const kind = kindOf(event);
    if (kind === "invalidation") invalidation = event;
    if (kind !== "fill") change = isNewer(event, change) ? event : change;
    else if (invalidation) refills.push({ fill: event, invalidation, old: !!change && isSuperseded(event, change) });
  }
  return refills;
}

/** A log without writes cannot show that its last fill was old, but the primary's reading suggests it. */
function isOlderThanPrimary({ fill }: Refill, history: History, comparison: EntityComparison | undefined): boolean {
  const behind = (minus(filledVersion(fill), comparison?.primary?.version) ?? 0) < 0;
  const cacheIsWrong = comparison?.divergences.some(({ copy }) => copy.source.role === "cache") ?? false;
  return behind && cacheIsWrong && !history.writes.length && history.events.at(-1) === fill;
}

function inEvents(history: History, { comparisons }: EvidenceFacts): Claim | undefined {
  const { entity } = history;
  const comparison = comparisons.get(entity);
  const refills = refillsIn(history);
  const refill = refills.find(({ old }) => old) ?? refills.find((one) => isOlderThanPrimary(one, history, comparison));
  if (!refill) return undefined;
  const { fill, invalidation, old } = refill;
  const caches = comparison?.readings.filter(({ copy }) => copy.source.role === "cache") ?? [];
  const cache = caches.length === 1 ? caches[0]?.copy.source.name : undefined;
  const content = held({ value: fill.newValue, version: filledVersion(fill) });
  const judgement = old ? "which was already out of date" : "which is older than what the primary holds now";
  return {
    ...placeOf(history, fill),
    version: undefined,
    source: cache,
    role: "cache",
    confidence: old ? "confirmed" : "suspected",
    message: `After the invalidation ${invalidation.id}, ${eventName(fill)} filled the cache with ${content}, ${judgement}.`,
    hypotheses: [
      `${fill.id} read a lagging replica.`,
      `${fill.id} read before the write committed, and stored after it.`,
    ],
    settledBy: old ? `Where and when ${fill.id} read its value.` : `The version that ${invalidation.id} was sent for.`,
    ...refillAdvice(entity, cache ?? "the cache"),
  };
}

function suspicionsOf({ copy, primary, drift }: Divergence, { readings }: EntityComparison): Claim[] {
  const { name, role, fillsFrom } = copy.source;
  if (role !== "cache" || !mayBeBehind(drift)) return [];
  const twin = readings.find(
    (other) => other.copy.source.name === fillsFrom && mayBeBehind(other.drift) && !driftOf(copy, other.copy),
  );
  if (!twin) return [];
  return [
    {
      confidence: "suspected",
      subject: copy.entity,
      entities: [copy.entity],
      source: name,
      role,
      file: copy.span.file,
      line: copy.span.line,
      message: `${name} and ${fillsFrom}, which it fills from, both hold ${held(copy)}, while ${primary.source.name} holds ${held(primary)}.`,
      hypotheses: [
        `${name} was invalidated, then filled from ${fillsFrom} before that had the write.`,
        `${name} was never invalidated, and ${fillsFrom} is behind by coincidence.`,
      ],
      settledBy: `The invalidation and fill events of ${copy.entity}, with versions and times.`,
      ...refillAdvice(copy.entity, name),
    },
  ];
}

export const staleRefill: EvidenceRule = {
  id: "stale-refill",
  inEvents,
  inState: ({ comparisons }) =>
    [...comparisons.values()].flatMap((comparison) =>
      comparison.divergences.flatMap((divergence) => suspicionsOf(divergence, comparison)),
    ),
};
