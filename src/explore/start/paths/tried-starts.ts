import type { Row } from "../../../model/sql.js";
import type { Scope } from "../../prepared-design.js";
import type { Layers, Loaded } from "../data/data.js";

/** What one call of `witnessesIn` has met. */
export interface Visit {
  readonly message: boolean;
  readonly bases: Map<Layers, Base | undefined>;
  readonly tried: Set<string>;
}

export interface Base extends Loaded {
  readonly number: number;
  readonly tolerated: Scope["invariants"];
  readonly starts: Map<string, Loaded | undefined>;
  /** Those that were tried with nothing solved. Most tries are such, and come up several times. */
  readonly combinations: Set<string>;
}

export const NOTHING_SOLVED: Row = {};

export function only(solved: Row, isKept: (name: string) => boolean): Row {
  const kept = solved === NOTHING_SOLVED ? [] : Object.entries(solved).filter(([name]) => isKept(name));
  return kept.length > 0 ? Object.fromEntries(kept) : NOTHING_SOLVED;
}

/** A message keeps the forms of its fields. */
export function without(solved: Row, name: string): Row {
  if (!Object.hasOwn(solved, name)) return solved;
  const { [name]: _, ...others } = solved;
  return others;
}

/** False where it was there before. */
export function isAdded(keys: Set<string>, key: string): boolean {
  return keys.size < keys.add(key).size;
}
