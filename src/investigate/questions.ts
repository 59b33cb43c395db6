import { groupBy, unique } from "../model/collections.js";
import type { Investigation } from "../model/evidence/report.js";
import { idOf } from "../model/ids.js";
import { mayBeBehind } from "./comparison.js";
import type { EvidenceFacts, RuleFinding } from "./rule.js";
import { duration, listed, subjectsOf } from "./words.js";

type Question = Investigation["questions"][number];

function aboutSources({ comparisons, evidence, lag }: EvidenceFacts): Question[] {
  const all = [...comparisons.values()];
  const behind = all
    .flatMap(({ divergences }) => divergences)
    .filter(({ copy: { source }, drift }) => mayBeBehind(drift) && source.window === undefined)
    .filter(({ copy: { source } }) => source.role !== "primary" && source.role !== "checkpoint");
  return [
    ...unique(behind.map(({ copy }) => copy.source.name)).map((name) => ({
      id: idOf(["window", name]),
      text: `May ${name} be behind its primary for a while? If so, state its window; without one, any difference is a finding.`,
    })),
    ...evidence.sources.flatMap(({ name, lagSla }) => {
      const summary = lagSla === undefined ? lag.get(name) : undefined;
      const text = `How much lag is acceptable on ${name}? Its p99 is ${duration(summary?.p99Ms ?? 0)}, and it has no lag_sla.`;
      return summary ? { id: idOf(["lag-sla", name]), text } : [];
    }),
    ...all
      .filter(({ owners }) => owners.length > 1)
      .map(({ entity, owners }) => ({
        id: idOf(["owner", entity]),
        text: `Which of ${listed(owners)} owns ${entity}? Each is a primary; the copies were compared with the first that was read.`,
      })),
  ];
}

export function questionsOf(found: readonly RuleFinding[], facts: EvidenceFacts): Question[] {
  const aboutFindings = [...groupBy(found, ({ rule }) => rule)].flatMap(([{ id, question }, group]) =>
    question ? { id, text: question(subjectsOf(group)) } : [],
  );
  return [...aboutFindings, ...aboutSources(facts)];
}
