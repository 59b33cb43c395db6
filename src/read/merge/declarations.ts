import { groupsOf } from "../../model/collections.js";
import type { Operation } from "../../model/design.js";
import type { Span } from "../../model/source.js";
import type { Part } from "../draft.js";
import { spellingKey } from "../names.js";
import { bestRanked, byPrecedence, overlay, placeOf, type Ranked, type Warn } from "./ranked.js";

type Named = { readonly name: string; readonly span: Span };

function joinGroup<T extends Named>(group: readonly [Ranked<T>, ...Ranked<T>[]]): T {
  const [first = group[0].fact, ...rest] = byPrecedence(group).map(({ fact }) => fact);
  return overlay(first, ...rest);
}

/** One of each name; each of its facts comes from the best draft that states it. */
export function mergeNamed<T extends Named>(items: readonly Ranked<T>[], keyOf = spellingKey): T[] {
  return groupsOf(items, ({ fact }) => keyOf(fact.name)).map(joinGroup);
}

export function titleKey(name: string): string {
  return name.toLowerCase().replace(/\s+/g, " ");
}

/** Better steps replace worse ones. Two flows of one rank under one name are both kept, so that neither is lost. */
export function mergeOperations(items: readonly Ranked<Part<Operation>>[], warn: Warn): Part<Operation>[] {
  return groupsOf(items, ({ fact }) => titleKey(fact.name)).flatMap((group) => {
    const joined = joinGroup(group);
    const flows = byPrecedence(bestRanked(group.filter(({ fact }) => fact.steps)));
    const [lead, ...others] = flows.map(({ fact }) => fact);
    if (!lead) return [joined];
    const operation = { ...joined, span: lead.span, confidence: lead.confidence };
    if (flows[0]?.rank !== "declared") {
      return [
        operation,
        ...others.map((other, i) => ({ ...overlay(other, joined), name: `${joined.name} (${i + 2})` })),
      ];
    }
    for (const { span } of others) {
      warn({ span, text: `${joined.name} has steps again on ${placeOf(lead.span, span)}, which are used instead.` });
    }
    return [operation];
  });
}
