import { groupBy } from "../model/collections.js";
import type { Evidence } from "../model/evidence/observations.js";
import type { EvidenceVerdict, Investigation, LagSummary } from "../model/evidence/report.js";
import { compareSources, type EntityComparison } from "./comparison.js";
import { escalationOf } from "./escalation.js";
import { type EventSurvey, surveyEvents } from "./event-survey.js";
import { Findings, published } from "./findings.js";
import { firstDivergenceOf } from "./first-divergence.js";
import { judgeInvariants } from "./invariants.js";
import { comparedReading, inconsistenciesOf, inventoryOf, staleReadsOf } from "./inventory.js";
import { explainByLag, laggingSource, summariseLag } from "./lag.js";
import { missingEvidenceOf, notExaminedOf } from "./missing-evidence.js";
import { questionsOf } from "./questions.js";
import { fixesOf, recoveryOf } from "./recovery.js";
import type { EvidenceFacts, RuleFinding } from "./rule.js";
import { EVIDENCE_RULES } from "./rules/index.js";

function lagOf({ sources }: Evidence, comparisons: Iterable<EntityComparison>): Map<string, LagSummary> {
  const divergences = [...comparisons].flatMap((comparison) => comparison.divergences);
  const bySource = groupBy(divergences, ({ copy }) => laggingSource(copy.source, sources).name);
  const sampled = sources.filter(({ lagSamples }) => lagSamples.length);
  return new Map(
    sampled.map((source) => {
      const explanations = (bySource.get(source.name) ?? []).map((divergence) => explainByLag(divergence, sources));
      return [source.name, summariseLag(source, explanations)];
    }),
  );
}

function judgeState(facts: EvidenceFacts, survey: EventSurvey, findings: Findings): void {
  for (const rule of EVIDENCE_RULES) {
    for (const claim of rule.inState?.(facts, survey.claimed) ?? []) {
      if (!survey.claimed.get(claim.subject)?.has(rule)) findings.add(rule, claim);
    }
  }
}

function verdictOf(found: readonly RuleFinding[], notExamined: readonly string[]): EvidenceVerdict {
  if (found.some(({ confidence }) => confidence === "confirmed")) return "unsafe";
  return found.length || notExamined.length ? "not-verified" : "consistent";
}

function examinedIn({ observations, records, events, sources }: Evidence): Investigation["examined"] {
  return {
    observations: observations.filter(({ unfetched }) => !unfetched).length,
    records: records.reduce((sum, { rows }) => sum + rows.length, 0),
    events: events.size,
    lagSamples: sources.reduce((sum, { lagSamples }) => sum + lagSamples.length, 0),
  };
}

/** Judges the evidence. Pure: `now` is what an invariant's `now()` gives where no observation has a time. */
export function investigate(evidence: Evidence, now: number): Investigation {
  const comparisons = compareSources(evidence.observations);
  const compared = [...comparisons.values()];
  const invariants = judgeInvariants(evidence, now);
  const facts: EvidenceFacts = { evidence, comparisons, invariants, lag: lagOf(evidence, compared) };
  const findings = new Findings();
  const survey = surveyEvents(facts, findings);
  judgeState(facts, survey, findings);
  const { found, omitted } = findings.close();
  const notExamined = notExaminedOf(facts, survey.unknownResults);
  return {
    file: evidence.file,
    verdict: verdictOf(found, notExamined),
    examined: examinedIn(evidence),
    notExamined,
    findings: found.map(published),
    omitted,
    inventory: inventoryOf(facts, survey),
    comparison: compared.flatMap(({ readings }) => readings.map(comparedReading)),
    inconsistencies: compared.flatMap(inconsistenciesOf),
    invariants: invariants.map(({ invariant: { name, severity }, status, detail }) => ({
      name,
      severity,
      status,
      detail,
    })),
    firstDivergence: firstDivergenceOf(found, evidence),
    replicationLag: Object.fromEntries(facts.lag),
    eventOrdering: survey.ordering,
    staleReads: compared.flatMap(staleReadsOf),
    missingEvidence: missingEvidenceOf(found, facts),
    escalation: escalationOf(found, facts, survey),
    recovery: recoveryOf(found, facts, new Set(omitted.map(({ rule }) => rule))),
    fixes: fixesOf(found),
    questions: questionsOf(found, facts),
    warnings: evidence.warnings.map(({ span: { file, line }, text }) => ({ file, line, message: text })),
  };
}
