import type { EvidenceSource } from "../../model/evidence/observations.js";
import { type Divergence, mayBeBehind } from "../comparison.js";
import { explainByLag } from "../lag.js";
import { type Claim, type Claimed, type EvidenceRule, kindOfEntity } from "../rule.js";
import { duration, held, readingsMatch } from "../words.js";
import { isStaleCheckpoint } from "./stale-checkpoint.js";
import { refillAdvice, staleRefill } from "./stale-refill.js";

function windowRemark({ copy, drift, age }: Divergence): string {
  const { window } = copy.source;
  if (window === undefined || !mayBeBehind(drift)) return "";
  if (age === undefined) return ` Its ${duration(window)} window cannot be applied without at and written_at.`;
  return ` That is outside its ${duration(window)} window.`;
}

function hypothesesOf({ copy, primary, drift }: Divergence, lagMayExplain: boolean): string[] {
  const [{ name, role, fillsFrom }, owner] = [copy.source, primary.source.name];
  if (role === "primary") return [`${name} and ${owner} both accept writes, as after a failover.`];
  const direct = `Something writes to ${name} without going through ${owner}.`;
  if (drift === "same-version") return [direct, `A write to ${owner} did not raise the version.`];
  if (drift === "ahead") {
    return [
      `${name} was updated before ${owner} committed, and the commit failed.`,
      `${owner} lost a write in a failover or a restore.`,
      `${owner} was read before the write, and ${name} after it.`,
    ];
  }
  if (role === "cache") {
    const refill = `${name} was filled with the old value${fillsFrom ? ` from ${fillsFrom}` : ""} after the invalidation.`;
    return [`The write to ${owner} did not invalidate ${name}.`, refill];
  }
  const stopped = role === "replica" ? `Replication to ${name} is paused or broken.` : `${name} missed the update.`;
  return lagMayExplain ? [`${name} is lagging and will catch up.`, stopped] : [stopped];
}

function remedyOf({ copy, primary, drift }: Divergence): Pick<Claim, "fix" | "repair"> {
  const [{ name, role }, owner, kind] = [copy.source, primary.source.name, kindOfEntity(copy.entity)];
  if (role === "primary" || !mayBeBehind(drift)) {
    return {
      fix: { title: `Let only ${owner} accept writes to ${kind}, and update ${name} after the commit`, effort: "days" },
      repair: `Decide whether ${name}'s ${held(copy)} for ${copy.entity} is a write that ${owner} should have; put the right value in ${owner}, then copy it to ${name}.`,
    };
  }
  if (role === "cache") {
    return {
      fix: { title: `Invalidate ${kind} in ${name} after each commit to ${owner}, from an outbox`, effort: "hours" },
      repair: `Remove ${copy.entity} from ${name}, and fill it from ${owner}.`,
    };
  }
  if (role === "replica") {
    return {
      fix: { title: `Read ${kind} from ${owner} while ${name} is behind`, effort: "hours" },
      repair: `Take ${name} out of service until it has caught up with ${owner}; rebuild it if it does not.`,
    };
  }
  return {
    fix: { title: `Reconcile ${kind} in ${name} with ${owner} on a schedule, by version`, effort: "days" },
    repair: `Reload ${copy.entity} in ${name} from ${owner}.`,
  };
}

function claimOf(divergence: Divergence, sources: readonly EvidenceSource[]): Claim {
  const { copy, primary, drift, age } = divergence;
  const [{ entity, source }, owner] = [copy, primary.source.name];
  const lag = explainByLag(divergence, sources);
  const when = age !== undefined && age >= 0 ? `, ${duration(age)} after the write` : "";
  const lagRemark = lag.possible === "unknown" ? "" : ` ${lag.reason}`;
  const allowed = source.window === undefined ? "" : ` for longer than ${duration(source.window)}`;
  return {
    confidence: "confirmed",
    subject: `${entity} in ${source.name}`,
    entities: [entity],
    source: source.name,
    file: copy.span.file,
    line: copy.span.line,
    at: mayBeBehind(drift) ? (primary.writtenAt ?? copy.at) : copy.at,
    version: drift === "behind" ? (copy.version ?? 0) + 1 : copy.version,
    message: `${source.name} holds ${held(copy)} where ${owner} holds ${held(primary)}${when}.${windowRemark(divergence)}${lagRemark}`,
    hypotheses: hypothesesOf(divergence, lag.possible !== "no"),
    settledBy: `A second reading of ${entity} from ${source.name} and ${owner}, with version, at and written_at, and the log of writes to ${source.name}.`,
    ...remedyOf(divergence),
    test: `Write ${entity} in ${owner}, then read it from ${source.name}${source.window ? ` after ${duration(source.window)}` : " at once"}: value and version must match.`,
    monitor: `Sample ${kindOfEntity(entity)} in ${source.name} against ${owner}; alert when they differ${allowed}.`,
  };
}

/** Where the log shows an invalidation and an old fill, a missing invalidation is no hypothesis, and no thing to fix. */
function afterRefill(claim: Claim, { copy: { entity, source }, drift }: Divergence, claimed: Claimed): Claim {
  if (source.role !== "cache" || !mayBeBehind(drift) || !claimed.get(entity)?.has(staleRefill)) return claim;
  const { fix, repair } = refillAdvice(entity, source.name);
  return { ...claim, fix, repair, hypotheses: [`This is the entry that the stale refill of ${entity} stored.`] };
}

export const sourceDivergence: EvidenceRule = {
  id: "source-divergence",
  inState: ({ comparisons, evidence }, claimed) =>
    [...comparisons.values()]
      .flatMap(({ divergences }) => divergences)
      .filter((divergence) => !isStaleCheckpoint(divergence))
      .map((divergence) => afterRefill(claimOf(divergence, evidence.sources), divergence, claimed)),
  criterion: readingsMatch,
};
