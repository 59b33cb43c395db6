import { groupBy } from "../model/collections.js";
import { named } from "../model/design.js";
import type { Evidence } from "../model/evidence/observations.js";
import type { Effort, PrioritisedFix, RecoveryPlan } from "../model/evidence/report.js";
import { counted } from "../model/wording.js";
import type { EvidenceFacts, RuleFinding } from "./rule.js";
import { EVIDENCE_RULES } from "./rules/index.js";
import { listed, subjectsOf } from "./words.js";

const EFFORTS: readonly Effort[] = ["minutes", "hours", "days"];
const ORDER_OF_COPIES = ["primary", "replica", "service", "worker", "cache", "checkpoint"];

/** The data itself first, then each copy before those that read from it. */
function stageOf({ rule, source, role: stated }: RuleFinding, { sources }: Evidence): number {
  const role = stated ?? (source && named(sources, source)?.role);
  return role ? EVIDENCE_RULES.length + ORDER_OF_COPIES.indexOf(role) : EVIDENCE_RULES.indexOf(rule);
}

function repairSteps(damage: readonly RuleFinding[], evidence: Evidence, omitted: ReadonlySet<string>): string[] {
  const inOrder = damage.toSorted((a, b) => stageOf(a, evidence) - stageOf(b, evidence));
  return [...groupBy(inOrder, ({ fix }) => fix.title).values()].flatMap(([first, ...others]) => {
    if (!first.repair) return [];
    const subjects = others.filter(({ repair }) => repair !== first.repair).map(({ subject }) => subject);
    const rest = omitted.has(first.rule.id) ? `every other ${first.rule.id} finding` : listed(subjects, 3);
    return subjects.length ? `${first.repair} Do likewise for ${rest}.` : first.repair;
  });
}

function successCriteria(found: readonly RuleFinding[], facts: EvidenceFacts): string[] {
  const confirmed = found.filter(({ confidence }) => confidence === "confirmed");
  return [...groupBy(confirmed, ({ rule }) => rule)].map(([rule, group]) => {
    const subjects = subjectsOf(group);
    return (
      rule.criterion?.(subjects, group, facts) ??
      `Evidence gathered after the repair shows no ${rule.id} on ${subjects}.`
    );
  });
}

/** Null unless the evidence confirms wrong data: a suspicion is no ground for freezing writes. */
export function recoveryOf(
  found: readonly RuleFinding[],
  facts: EvidenceFacts,
  omitted: ReadonlySet<string>,
): RecoveryPlan | null {
  const { evidence, comparisons } = facts;
  const damage = found.filter(({ confidence, repair }) => confidence === "confirmed" && repair);
  if (!damage.length) return null;
  const entities = [
    ...new Set(
      damage.flatMap((finding) => (finding.entities.length ? finding.entities : `the data of "${finding.subject}"`)),
    ),
  ];
  const frozen = omitted.size
    ? `${listed(entities.slice(0, 3))}, and every other entity with a finding`
    : listed(entities);
  const owners = listed(entities.flatMap((entity) => comparisons.get(entity)?.owners ?? [])) || "the primary";
  const copies = listed(damage.flatMap(({ source }) => source ?? []));
  const kept = [`this state from ${owners}`, ...(copies ? [`its copies in ${copies}`] : [])];
  if (evidence.events.size) kept.push(`the log of ${counted(evidence.events.size, "event")}`);
  const correctsData = damage.some(({ source, role }) => source === undefined && role === undefined);
  return {
    steps: [
      `Freeze writes to ${frozen}${evidence.events.size ? ", and pause their consumers" : ""}.`,
      `Preserve the evidence before anything expires or is overwritten: export ${listed(kept)}.`,
      ...repairSteps(damage, evidence, omitted),
      `Read the same state again, and investigate it against the success criteria.`,
      "Resume writes a part at a time, with the monitors in place.",
    ],
    rollback: [
      "If a step makes things worse or a criterion fails, keep writes frozen and stop there.",
      ...(correctsData ? [`Write the values exported in step 2 back to ${owners}, as new versions.`] : []),
      ...(copies ? [`Serve reads from ${owners} alone; step 2's export still has what ${copies} held.`] : []),
    ],
    successCriteria: successCriteria(found, facts),
  };
}

/** By the surest and most serious finding that each answers; among equals, the least effort first. */
export function fixesOf(found: readonly RuleFinding[]): PrioritisedFix[] {
  const tiers = [...groupBy(found, ({ confidence, severity }) => `${confidence} ${severity}`).values()];
  const effortOf = ({ fix }: RuleFinding): number => EFFORTS.indexOf(fix.effort);
  const inOrder = tiers.flatMap((tier) => tier.sort((a, b) => effortOf(a) - effortOf(b)));
  return [...groupBy(inOrder, ({ fix }) => fix.title).values()].map((group, index) => ({
    priority: index + 1,
    ...group[0].fix,
    findings: group.map(({ id }) => id),
  }));
}
