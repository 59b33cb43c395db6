import type { EntityComparison } from "../comparison.js";
import { type Claim, type EvidenceRule, kindOfEntity } from "../rule.js";
import { listed } from "../words.js";

function claimsOf({ entity, owners, readings }: EntityComparison): Claim[] {
  const first = readings[0]?.copy;
  if (owners.length || !first) return [];
  const [sources, kind] = [listed(readings.map(({ copy }) => copy.source.name)), kindOfEntity(entity)];
  return [
    {
      confidence: "confirmed",
      severity: "med",
      subject: entity,
      entities: [],
      file: first.span.file,
      line: first.span.line,
      message: `${entity} was seen in ${sources}, and in no primary, so nothing says which value is right.`,
      hypotheses: [`${entity} has a primary that was not read.`, `${entity} lives only in ${sources}.`],
      settledBy: `An observation of ${entity} from a source with role: primary.`,
      fix: { title: `Name one durable store as the owner of ${kind}, and derive every copy from it`, effort: "days" },
      test: `Empty ${sources}: ${entity} must come back from its owner.`,
      monitor: `Alert on writes to ${kind} that do not go through its owner.`,
    },
  ];
}

export const missingOwner: EvidenceRule = {
  id: "missing-owner",
  isOnlyRisk: true,
  inState: ({ comparisons }) => [...comparisons.values()].flatMap(claimsOf),
  question: (subjects) => `Which store owns ${subjects}?`,
  criterion: (subjects) => `A primary is named and read for ${subjects}.`,
};
