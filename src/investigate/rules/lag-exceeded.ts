import type { EvidenceSource } from "../../model/evidence/observations.js";
import type { LagSummary } from "../../model/evidence/report.js";
import { counted } from "../../model/wording.js";
import type { Claim, EvidenceRule } from "../rule.js";
import { duration, listed } from "../words.js";

const BEARING: Record<LagSummary["explainsDivergence"], string> = {
  yes: "This lag can explain the divergence that was seen.",
  no: "This lag cannot explain all the divergence that was seen.",
  unknown: "It may explain the divergence that was seen; at and written_at would tell.",
  "no-divergence": "No divergence was seen that it would have to explain.",
};

function claimOf({ name, span }: EvidenceSource, lag: LagSummary): Claim {
  const sla = duration(lag.slaMs ?? 0);
  const mean = `the mean, ${duration(lag.meanMs)}, is ${lag.meanOverSla ? "over it too" : "not"}`;
  const spiking = lag.pattern === "spiking";
  return {
    confidence: "confirmed",
    severity: "med",
    subject: name,
    entities: [],
    source: name,
    file: span.file,
    line: span.line,
    message: `The p99 lag of ${name} is ${duration(lag.p99Ms)} in ${counted(lag.samples, "sample")}, over its ${sla} SLA; ${mean}. ${BEARING[lag.explainsDivergence]}`,
    hypotheses: spiking
      ? [`Bursts of writes or long transactions hold ${name} up.`, `Long queries on ${name} block its replay.`]
      : [`${name} cannot apply writes as fast as they come.`, `${name} is set to apply writes with a delay.`],
    settledBy: `Lag samples of ${name} with their times, beside the primary's write rate.`,
    fix: { title: `Route reads away from ${name} while its lag is over ${sla}`, effort: "hours" },
    test: `Delay ${name} by ${duration(lag.maxMs)}: reads that follow a write must still see it.`,
    monitor: `Alert when the p99 lag of ${name} is over ${sla}${lag.meanOverSla ? "" : "; an alert on the mean would miss this"}.`,
  };
}

export const lagExceeded: EvidenceRule = {
  id: "lag-exceeded",
  isOnlyRisk: true,
  inState: ({ evidence, lag }) =>
    evidence.sources.flatMap((source) => {
      const summary = lag.get(source.name);
      return summary?.p99OverSla ? [claimOf(source, summary)] : [];
    }),
  criterion: (_subjects, found, { lag }) => {
    const limits = found.map(({ subject }) => `${duration(lag.get(subject)?.slaMs ?? 0)} on ${subject}`);
    return `The p99 lag stays within ${listed(limits, limits.length)}.`;
  },
};
