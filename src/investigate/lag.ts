import { named } from "../model/design.js";
import type { EvidenceSource } from "../model/evidence/observations.js";
import type { LagSummary } from "../model/evidence/report.js";
import { type Divergence, mayBeBehind } from "./comparison.js";
import { duration } from "./words.js";

/** Lag spikes when its worst sample is more than this many times its median. */
const SPIKE_FACTOR = 3;
const FEWEST_SAMPLES_FOR_A_PATTERN = 3;

interface LagExplanation {
  readonly possible: "yes" | "no" | "unknown";
  /** A whole sentence. */
  readonly reason: string;
}

/** By nearest rank, so it is always a sample that was measured. */
function percentile(sorted: readonly number[], percent: number): number {
  return sorted[Math.ceil((sorted.length * percent) / 100) - 1] ?? 0;
}

/** The source whose lag a copy suffers: itself, or for a cache with no samples the one that it fills from. */
export function laggingSource(source: EvidenceSource, sources: readonly EvidenceSource[]): EvidenceSource {
  const upstream = source.fillsFrom === undefined ? undefined : named(sources, source.fillsFrom);
  return upstream && upstream.role !== "primary" && !source.lagSamples.length ? upstream : source;
}

function explainByAge({ copy, age }: Divergence, lagging: EvidenceSource): LagExplanation {
  const worst = lagging.lagSamples.reduce((a, b) => Math.max(a, b));
  const lag = `${lagging.name}'s worst sampled lag (${duration(worst)})`;
  if (age === undefined) {
    return { possible: "unknown", reason: `Without at and written_at, nothing shows whether ${lag} covers it.` };
  }
  const seen = `it was seen ${duration(Math.max(age, 0))} after the write`;
  if (age <= worst) return { possible: "yes", reason: `Lag can explain it: ${seen}, within ${lag}.` };
  if (lagging === copy.source) return { possible: "no", reason: `Lag cannot explain it: ${seen}, beyond ${lag}.` };
  const { ttl } = copy.source;
  if (ttl !== undefined && age > worst + ttl) {
    return { possible: "no", reason: `Lag cannot explain it: ${seen}, beyond ${lag} plus the ${duration(ttl)} ttl.` };
  }
  const kept = ttl === undefined ? "until it is removed" : `for its ${duration(ttl)} ttl`;
  return { possible: "yes", reason: `Lag can explain it: an entry filled during ${lag} stays ${kept}.` };
}

export function explainByLag(divergence: Divergence, sources: readonly EvidenceSource[]): LagExplanation {
  if (!mayBeBehind(divergence.drift)) {
    return { possible: "no", reason: "Lag cannot explain it: a lagging copy holds an older version." };
  }
  const lagging = laggingSource(divergence.copy.source, sources);
  if (lagging.lagSamples.length) return explainByAge(divergence, lagging);
  return { possible: "unknown", reason: `${lagging.name} has no lag samples to set against it.` };
}

/** `explanations` are those of the divergences that this source's lag bears on. */
export function summariseLag(source: EvidenceSource, explanations: readonly LagExplanation[]): LagSummary {
  const sorted = source.lagSamples.toSorted((a, b) => a - b);
  const mean = sorted.reduce((sum, sample) => sum + sample, 0) / sorted.length;
  const [medianMs, p99Ms, maxMs] = [percentile(sorted, 50), percentile(sorted, 99), percentile(sorted, 100)];
  const sla = source.lagSla ?? Number.POSITIVE_INFINITY;
  const shape = maxMs > medianMs * SPIKE_FACTOR ? "spiking" : "steady";
  const worstAnswer = (["no", "unknown", "yes"] as const).find((answer) =>
    explanations.some(({ possible }) => possible === answer),
  );
  return {
    samples: sorted.length,
    meanMs: Number(mean.toFixed(1)),
    medianMs,
    p99Ms,
    maxMs,
    slaMs: source.lagSla,
    p99OverSla: p99Ms > sla,
    meanOverSla: mean > sla,
    pattern: sorted.length < FEWEST_SAMPLES_FOR_A_PATTERN ? "too-few-samples" : shape,
    explainsDivergence: worstAnswer ?? "no-divergence",
  };
}
