import { readsOf } from "../analysis/access/of-tables.js";
import { operationNames } from "../analysis/resources.js";
import { copiesOf } from "../analysis/state/mirrors.js";
import { named } from "../model/design.js";
import type { Evidence } from "../model/evidence/observations.js";
import type { FirstDivergence } from "../model/evidence/report.js";
import { tableNamed } from "../read/evidence/names.js";
import { tablesRead } from "../sql/scope.js";
import { published } from "./findings.js";
import { kindOfEntity, type RuleFinding, rowOfEntity } from "./rule.js";
import { findingName, instant, listed } from "./words.js";

const LAST = Number.MAX_SAFE_INTEGER;

const rowOf = ({ entities, subject }: RuleFinding): string => rowOfEntity(entities[0] ?? subject);

/** Events come before the copies that they feed, a source before the caches that fill from it, a checkpoint last. */
function depthOf({ source, role }: RuleFinding, { sources }: Evidence): number {
  if (role === "checkpoint") return 3;
  if (source === undefined) return 0;
  return named(sources, source)?.fillsFrom === undefined ? 1 : 2;
}

/** The first of them, and a sentence on those that the evidence cannot place after it. */
function earliest(candidates: readonly RuleFinding[], evidence: Evidence): { first?: RuleFinding; ties: string } {
  const order = (a: RuleFinding, b: RuleFinding): number =>
    (a.at ?? LAST) - (b.at ?? LAST) ||
    (a.version ?? LAST) - (b.version ?? LAST) ||
    depthOf(a, evidence) - depthOf(b, evidence);
  const [first, ...rest] = candidates.toSorted(order);
  const isOpen = (other: RuleFinding): boolean =>
    first !== undefined &&
    other.role !== "checkpoint" &&
    (first.at === undefined
      ? rowOf(other) !== rowOf(first) || order(first, other) === 0
      : other.at === undefined || (other.at === first.at && depthOf(other, evidence) <= depthOf(first, evidence)));
  const open = rest.filter(isOpen).map(published).map(findingName);
  return { first, ties: open.length ? ` Its order against ${listed(open, 3)} is unknown.` : "" };
}

function choose(candidates: readonly RuleFinding[], evidence: Evidence): { first?: RuleFinding; basis: string } {
  const { first, ties } = earliest(candidates, evidence);
  if (!first || candidates.length === 1) return { first, basis: "It is the only confirmed one." };
  if (first.at !== undefined) return { first, basis: `It has the earliest time in the evidence.${ties}` };
  const order = first.version === undefined ? "nothing is upstream of it" : "it begins at the lowest version";
  return {
    first,
    basis: `The evidence gives no times. Of the findings on ${rowOf(first)}, checkpoints aside, ${order}.${ties}`,
  };
}

function dependentsInDesign({ entities }: RuleFinding, { design }: Evidence): string[] {
  const table = design && entities[0] !== undefined && tableNamed(design, kindOfEntity(entities[0]))?.name;
  if (!design || !table) return [];
  const readers = operationNames(readsOf(design, table));
  const mirrors = copiesOf(design).filter(({ query }) => tablesRead(query).includes(table));
  return [
    ...(mirrors.length ? [`In the design, ${table} is copied by ${listed(mirrors.map(({ name }) => name))}.`] : []),
    ...(readers.length ? [`In the design, ${table} is read by ${listed(readers)}.`] : []),
  ];
}

function dependentsOf(first: RuleFinding, found: readonly RuleFinding[], evidence: Evidence): string[] {
  const rows = new Set(first.entities.map(rowOfEntity));
  const fed = evidence.sources.filter(({ fillsFrom }) => fillsFrom !== undefined && fillsFrom === first.source);
  // A wrong copy can spoil only what reads from it; a wrong write can spoil every copy.
  const isDownstream = ({ source }: RuleFinding): boolean =>
    first.source === undefined || source === first.source || fed.some(({ name }) => name === source);
  const related = found.filter(
    (other) => other !== first && isDownstream(other) && other.entities.some((entity) => rows.has(rowOfEntity(entity))),
  );
  return [
    ...fed.map(({ name }) => `${name} fills from ${first.source}.`),
    ...related.map((other) => `${findingName(published(other))} concerns the same data.`),
    ...dependentsInDesign(first, evidence),
  ];
}

/** Where the evidence first shows data going wrong. That is a place to start looking, not a cause. */
export function firstDivergenceOf(found: readonly RuleFinding[], evidence: Evidence): FirstDivergence | null {
  const candidates = found.filter(({ confidence, rule }) => confidence === "confirmed" && !rule.isOnlyRisk);
  const { first, basis } = choose(candidates, evidence);
  if (!first) return null;
  const { id, subject, message, at } = first;
  const dependents = dependentsOf(first, found, evidence);
  return { finding: id, subject, message, at: at === undefined ? undefined : instant(at), basis, dependents };
}
