import type { Note } from "../../model/design.js";
import type { Span } from "../../model/source.js";
import { type Draft, RANKS, type Rank } from "../draft.js";

/** A fact, with the draft that gave it. */
export interface Ranked<T> {
  readonly fact: T;
  readonly rank: Rank;
  readonly draft: Draft;
}

export type Warn = (warning: Note) => void;

export function collect<T>(drafts: readonly Draft[], pick: (draft: Draft) => readonly T[] | undefined): Ranked<T>[] {
  return drafts.flatMap((draft) => (pick(draft) ?? []).map((fact) => ({ fact, rank: draft.rank, draft })));
}

/**
 * The one that wins a disagreement comes first. A later block of the format corrects an earlier one, while other
 * notations tend to be fullest where a document first gives them.
 */
export function byPrecedence<T>(items: readonly Ranked<T>[]): Ranked<T>[] {
  return RANKS.flatMap((rank) => {
    const ofRank = items.filter((item) => item.rank === rank);
    return rank === "declared" ? ofRank.reverse() : ofRank;
  });
}

/** Those of the best rank that any has, in their own order. */
export function bestRanked<T>(items: readonly Ranked<T>[]): Ranked<T>[] {
  const best = RANKS.find((rank) => items.some((item) => item.rank === rank));
  return items.filter((item) => item.rank === best);
}

/** Each property from the first that states it. */
export function overlay<T extends object>(first: T, ...rest: readonly T[]): T {
  const stated = [first, ...rest].reverse().flatMap(Object.entries);
  return Object.fromEntries(stated.filter(([, value]) => value !== undefined)) as T;
}

/** How a note at `from` points at `other`. */
export function placeOf(other: Span, from: Span): string {
  return other.file === from.file ? `line ${other.line}` : `${other.file}:${other.line}`;
}
