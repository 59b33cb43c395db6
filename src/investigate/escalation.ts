import { groupBy } from "../model/collections.js";
import type { EvidenceSource } from "../model/evidence/observations.js";
import type { Divergence } from "./comparison.js";
import type { EventSurvey } from "./event-survey.js";
import { published } from "./findings.js";
import { explainByLag } from "./lag.js";
import { type EvidenceFacts, type RuleFinding, rowOfEntity } from "./rule.js";
import { findingName, listed } from "./words.js";

/** Two findings are related when they share a row or a wrong copy, or when one's copy fills from the other's. */
function unrelatedGroups(found: readonly RuleFinding[], sources: readonly EvidenceSource[]): RuleFinding[] {
  const parents = new Map<string, string>();
  const rootOf = (key: string): string => {
    let root = key;
    for (let next = parents.get(root); next !== undefined; next = parents.get(root)) root = next;
    if (root !== key) parents.set(key, root);
    return root;
  };
  const join = (a: string, b: string): void => {
    if (rootOf(a) !== rootOf(b)) parents.set(rootOf(a), rootOf(b));
  };
  const copies = new Set(sources.filter(({ role }) => role !== "primary").map(({ name }) => name));
  for (const { name, fillsFrom = "" } of sources) if (copies.has(fillsFrom)) join(`in ${name}`, `in ${fillsFrom}`);
  for (const { id, entities, source, fix } of found) {
    // The same fix means the same flaw in the same kind of entity.
    const links = [`by ${fix.title}`, ...entities.map((entity) => `on ${rowOfEntity(entity)}`)];
    for (const link of source === undefined ? links : [...links, `in ${source}`]) join(id, link);
  }
  return [...groupBy(found, ({ id }) => rootOf(id)).values()].map(([first]) => first);
}

function beyondLag(divergences: readonly Divergence[], sources: readonly EvidenceSource[]): string[] {
  const unexplained = divergences.filter(
    (divergence) => divergence.copy.source.role !== "checkpoint" && explainByLag(divergence, sources).possible === "no",
  );
  return [...groupBy(unexplained, ({ copy }) => copy.source.name)].map(
    ([source, group]) =>
      `Lag cannot explain ${listed(
        group.map(({ copy }) => copy.entity),
        3,
      )} in ${source}, so do not wait for it to catch up. Call whoever runs ${source}.`,
  );
}

/** The reasons to take this beyond whoever is looking at it. */
export function escalationOf(found: readonly RuleFinding[], facts: EvidenceFacts, survey: EventSurvey): string[] {
  const { sources } = facts.evidence;
  const damage = found.filter(({ confidence, entities }) => confidence === "confirmed" && entities.length);
  const groups = unrelatedGroups(damage, sources).map(published).map(findingName);
  const divergences = [...facts.comparisons.values()].flatMap((comparison) => comparison.divergences);
  const stillWrong = [...survey.caughtUp].flatMap(([entity, names]) => names.map((name) => ({ entity, name })));
  return [
    ...found
      .filter(({ confidence, severity }) => confidence === "confirmed" && severity === "critical")
      .map(({ subject }) => `The critical invariant "${subject}" is broken. Tell whoever answers for that data.`),
    ...(groups.length > 1
      ? [
          `Nothing in the evidence links ${listed(groups, 4)}. Treat them as separate faults until a shared cause is shown.`,
        ]
      : []),
    ...beyondLag(divergences, sources),
    ...[...groupBy(stillWrong, ({ name }) => name)].map(
      ([name, group]) =>
        `${name} consumed every logged event of ${listed(
          group.map(({ entity }) => entity),
          3,
        )} and is still wrong, so sending them again will not mend it. Call whoever owns its code.`,
    ),
  ];
}
