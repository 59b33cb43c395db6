import { named } from "../model/design.js";
import type { Evidence } from "../model/evidence.js";
import type { FirstDivergence } from "../model/evidence-report.js";
import { allSteps, statementOf } from "../model/steps.js";
import { tableNamed } from "../read/evidence/names.js";
import { tablesRead } from "../sql/scope.js";
import { groupedBy } from "./comparison.js";
import { type Found, kindOfEntity, rowOfEntity } from "./rule.js";
import { counted, findingName, instant, listed } from "./words.js";

const LAST = Number.MAX_SAFE_INTEGER;

const rowOf = ({ entities, subject }: Found): string => rowOfEntity(entities[0] ?? subject);

/** Events come before the copies that they feed, a source before the caches that fill from it, a checkpoint last. */
function depthOf({ source, rule }: Found, { sources }: Evidence): number {
  if (rule === "stale-checkpoint") return 3;
  if (source === undefined) return 0;
  return named(sources, source)?.fillsFrom === undefined ? 1 : 2;
}

function choose(candidates: readonly Found[], evidence: Evidence): { first?: Found; basis: string } {
  const inOrder = (list: readonly Found[]): Found[] =>
    list.toSorted(
      (a, b) =>
        (a.at ?? LAST) - (b.at ?? LAST) ||
        (a.version ?? LAST) - (b.version ?? LAST) ||
        depthOf(a, evidence) - depthOf(b, evidence),
    );
  if (candidates.length === 1) return { first: candidates[0], basis: "It is the only confirmed one." };
  const untimed = candidates.filter(({ at }) => at === undefined);
  if (untimed.length < candidates.length) {
    const [first, second] = inOrder(candidates);
    const tie = first?.at === second?.at ? " Others date from the same moment; none of them is upstream of it." : "";
    const rest = untimed.length
      ? ` No time is known for ${listed(untimed.map(findingName), 3)}, which may be earlier.`
      : "";
    return { first, basis: `It has the earliest time in the evidence.${tie}${rest}` };
  }
  const [busiest = [], ...others] = [...groupedBy(candidates, rowOf).values()].sort((a, b) => b.length - a.length);
  const [first] = inOrder(busiest);
  const order =
    first?.version === undefined
      ? "it is furthest upstream"
      : "it has the lowest version, and is furthest upstream there";
  const unordered = others.length
    ? ` Its order against ${counted(others.length, "other entity", "other entities")} is unknown.`
    : "";
  return {
    first,
    basis: `The evidence gives no times. Among the findings on ${first && rowOf(first)}, ${order}.${unordered}`,
  };
}

function dependentsInDesign({ entities }: Found, { design }: Evidence): string[] {
  const table = design && entities[0] !== undefined && tableNamed(design, kindOfEntity(entities[0]))?.name;
  if (!design || !table) return [];
  const readers = design.operations.filter(({ steps }) =>
    allSteps(steps).some((step) => {
      const statement = statementOf(step);
      return statement && tablesRead(statement).includes(table);
    }),
  );
  const mirrors = [
    ...design.resources.flatMap(({ name, mirrors }) => (mirrors ? { name, query: mirrors.query } : [])),
    ...design.entities.flatMap(({ name, mirrors }) =>
      mirrors.map(({ column, query }) => ({ name: `${name}.${column}`, query })),
    ),
  ].filter(({ query }) => tablesRead(query).includes(table));
  return [
    ...(mirrors.length ? [`In the design, ${table} is copied by ${listed(mirrors.map(({ name }) => name))}.`] : []),
    ...(readers.length ? [`In the design, ${table} is read by ${listed(readers.map(({ name }) => name))}.`] : []),
  ];
}

function dependentsOf(first: Found, found: readonly Found[], evidence: Evidence): string[] {
  const rows = new Set(first.entities.map(rowOfEntity));
  const fed = evidence.sources.filter(({ fillsFrom }) => fillsFrom !== undefined && fillsFrom === first.source);
  // A wrong copy can spoil only what reads from it; a wrong write can spoil every copy.
  const isDownstream = ({ source }: Found): boolean =>
    first.source === undefined || source === first.source || fed.some(({ name }) => name === source);
  const related = found.filter(
    (other) => other !== first && isDownstream(other) && other.entities.some((entity) => rows.has(rowOfEntity(entity))),
  );
  return [
    ...fed.map(({ name }) => `${name} fills from ${first.source}.`),
    ...related.map((other) => `${findingName(other)} concerns the same data.`),
    ...dependentsInDesign(first, evidence),
  ];
}

/** Where the evidence first shows data going wrong. That is a place to start looking, not a cause. */
export function firstDivergenceOf(found: readonly Found[], evidence: Evidence): FirstDivergence | null {
  const candidates = found.filter(
    ({ confidence, rule }) => confidence === "confirmed" && rule !== "lag-exceeded" && rule !== "missing-owner",
  );
  const { first, basis } = choose(candidates, evidence);
  if (!first) return null;
  const { id, subject, message, at } = first;
  const dependents = dependentsOf(first, found, evidence);
  return { finding: id, subject, message, at: at === undefined ? undefined : instant(at), basis, dependents };
}
