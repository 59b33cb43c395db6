import type { Divergence } from "../comparison.js";
import { type Claim, type EvidenceRule, kindOfEntity } from "../rule.js";
import { held, readingsMatch } from "../words.js";

/** Versions show that it is behind, or it dates from before the primary's write. */
export function isStaleCheckpoint({ copy, drift, age }: Divergence): boolean {
  return copy.source.role === "checkpoint" && (drift === "behind" || (drift === "unordered" && (age ?? 0) < 0));
}

function claimOf({ copy, primary }: Divergence): Claim {
  const [{ entity }, name, owner] = [copy, copy.source.name, primary.source.name];
  return {
    confidence: "confirmed",
    subject: `${entity} in ${name}`,
    entities: [entity],
    source: name,
    role: "checkpoint",
    file: copy.span.file,
    line: copy.span.line,
    message: `${name} holds ${held(copy)}, behind ${owner}'s ${held(primary)}. Restoring it would undo the writes since.`,
    hypotheses: [`${name} has not been taken again since the last write.`, `The job that writes ${name} is failing.`],
    settledBy: `When ${name} was taken, and the log of the job that takes it.`,
    fix: { title: `Make a restore from ${name} replay later writes, or refuse to lower a version`, effort: "hours" },
    repair: `Do not restore from ${name}. Take a new checkpoint from ${owner}, and keep the old one.`,
    test: `Restore ${name} over a newer ${entity}: the newer version must survive.`,
    monitor: `Alert on the age of ${name}, and on how many versions of ${kindOfEntity(entity)} it is behind ${owner}.`,
  };
}

export const staleCheckpoint: EvidenceRule = {
  id: "stale-checkpoint",
  inState: ({ comparisons }) =>
    [...comparisons.values()].flatMap(({ divergences }) => divergences.filter(isStaleCheckpoint).map(claimOf)),
  question: (subjects) => `Has anything been restored from the old state of ${subjects}?`,
  criterion: readingsMatch,
};
