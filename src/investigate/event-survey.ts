import type { OrderingEntry } from "../model/evidence/report.js";
import { eventKinds } from "./event-kinds.js";
import { type Findings, MOST_PER_RULE } from "./findings.js";
import { type History, hasUnknownResult, historyOf, isApplied, isUnconsumed } from "./history.js";
import { type Claim, type Claimed, type EvidenceFacts, type EvidenceRule, kindOfEntity } from "./rule.js";
import { overtakingsIn } from "./rules/event-reordering.js";
import { EVIDENCE_RULES } from "./rules/index.js";
import { lostEvent } from "./rules/lost-event.js";

/** What the report needs to remember of the log, besides findings. */
export interface EventSurvey {
  /** By kind of entity. */
  readonly kinds: ReadonlyMap<string, { readonly entities: number; readonly events: number }>;
  readonly ordering: readonly OrderingEntry[];
  readonly claimed: Claimed;
  /** The first few words for a result that were not understood. */
  readonly unknownResults: ReadonlySet<string>;
  /** By observed entity: the sources that differ although they applied every event up to the primary's version. */
  readonly caughtUp: ReadonlyMap<string, readonly string[]>;
}

function caughtUpSources({ entity, events, writes }: History, { comparisons }: EvidenceFacts): string[] {
  const { divergences = [], readings = [] } = comparisons.get(entity) ?? {};
  if (events.some(isUnconsumed)) return [];
  const consumers = readings.map(({ copy }) => copy.source).filter(({ role }) => /service|worker/.test(role));
  return divergences.flatMap(({ copy: { source, at }, primary }) => {
    const own = writes.filter(({ worker }) => worker === source.name);
    // A log that names no source can only be that of the one consumer there is.
    const unnamed = consumers.length === 1 && consumers[0] === source && !own.length;
    const received = unnamed ? writes.filter(({ consumedAt }) => consumedAt !== undefined) : own;
    const last = received.at(-1);
    const upToDate = primary.version === undefined || (last?.newVersion ?? primary.version) >= primary.version;
    const seenAfter = at === undefined || (last?.consumedAt ?? at) <= at;
    return last && upToDate && seenAfter ? [source.name] : [];
  });
}

function orderingOf(history: History): OrderingEntry[] {
  return overtakingsIn(history)
    .slice(0, MOST_PER_RULE)
    .map(({ late, early }) => ({
      entity: history.entity,
      publishedFirst: late.id,
      consumedFirst: early.id,
      applied: isApplied(late),
    }));
}

const MOST_UNKNOWN_RESULTS = 20;

/** A claim is confirmed only if it stands without the events whose result is not understood. */
function claimOf(
  rule: EvidenceRule,
  history: History,
  sure: History | undefined,
  facts: EvidenceFacts,
): Claim | undefined {
  const claim = rule.inEvents?.(history, facts);
  if (!claim || !sure) return claim;
  const proven = rule.inEvents?.(sure, facts);
  // Leaving events out makes gaps of its own.
  if (proven?.confidence === "confirmed") return rule === lostEvent ? claim : proven;
  return {
    ...claim,
    confidence: "suspected",
    message: `${claim.message} This takes a result that is not understood as applied.`,
  };
}

/** Runs every rule on each entity's events, in one pass over the log. */
export function surveyEvents(facts: EvidenceFacts, findings: Findings): EventSurvey {
  const kindOf = eventKinds(facts.evidence.sources);
  const kinds = new Map<string, { entities: number; events: number }>();
  const ordering: OrderingEntry[] = [];
  const claimed = new Map<string, Set<EvidenceRule>>();
  const unknownResults = new Set<string>();
  const caughtUp = new Map<string, string[]>();
  for (const [entity, logged] of facts.evidence.events.byEntity()) {
    const history = historyOf(entity, logged, kindOf);
    const unsure = history.events.filter(hasUnknownResult);
    for (const { result = "" } of unsure)
      if (unknownResults.size < MOST_UNKNOWN_RESULTS) unknownResults.add(result.slice(0, 40));
    const sure = unsure.length
      ? historyOf(
          entity,
          history.events.filter((event) => !hasUnknownResult(event)),
          kindOf,
        )
      : undefined;
    const rules = new Set<EvidenceRule>();
    for (const rule of EVIDENCE_RULES) {
      const claim = claimOf(rule, history, sure, facts);
      if (!claim) continue;
      findings.add(rule, claim);
      rules.add(rule);
    }
    // Entities that are bare ids would each be a kind of their own.
    const kind = entity.includes(":") ? kindOfEntity(entity) : "";
    const { entities = 0, events = 0 } = kinds.get(kind) ?? {};
    kinds.set(kind, { entities: entities + 1, events: events + logged.length });
    if (ordering.length < MOST_PER_RULE) ordering.push(...orderingOf(history));
    if (!facts.comparisons.has(entity)) continue;
    claimed.set(entity, rules);
    if (!rules.has(lostEvent)) caughtUp.set(entity, caughtUpSources(history, facts));
  }
  return { kinds, ordering: ordering.slice(0, MOST_PER_RULE), claimed, unknownResults, caughtUp };
}
