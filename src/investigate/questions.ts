import { groupBy, unique } from "../model/collections.js";
import type { EvidenceRuleId, Investigation } from "../model/evidence/report.js";
import { idOf } from "../model/ids.js";
import { mayBeBehind } from "./comparison.js";
import type { Facts, Found } from "./rule.js";
import { duration, listed } from "./words.js";

type Question = Investigation["questions"][number];

/** What only people can answer, for the subjects of a rule's findings. */
const QUESTION_OF_RULE: Partial<Record<EvidenceRuleId, (subjects: string) => string>> = {
  "missing-owner": (subjects) => `Which store owns ${subjects}?`,
  "lost-update": (subjects) => `When two writers change ${subjects} at once, should the second fail, retry or merge?`,
  "duplicate-event": (subjects) => `Did the repeated events on ${subjects} reach anything outside, such as a payment?`,
  "lost-event": (subjects) => `Is the log complete for ${subjects}, or was it filtered or sampled?`,
  "event-reordering": (subjects) => `Does the result for ${subjects} depend on the order of the events?`,
  "version-regression": (subjects) => `Did anyone restore or roll back ${subjects} on purpose?`,
  "illegal-transition": (subjects) => `Should the lifecycle allow what happened to ${subjects}?`,
  "stale-checkpoint": (subjects) => `Has anything been restored from the old state of ${subjects}?`,
};

function aboutSources({ comparisons, evidence, lag }: Facts): Question[] {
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

export function questionsOf(found: readonly Found[], facts: Facts): Question[] {
  const aboutFindings = [...groupBy(found, ({ rule }) => rule).values()].flatMap((group) => {
    const rule = group[0].rule;
    const ask = QUESTION_OF_RULE[rule];
    return ask
      ? {
          id: rule,
          text: ask(
            listed(
              group.map(({ subject }) => subject),
              3,
            ),
          ),
        }
      : [];
  });
  return [...aboutFindings, ...aboutSources(facts)];
}
