import type { Access, Place, Variable } from "../facts/program.js";
import { NONE } from "../nodes.js";

const MOST_DEPTH = 2;
/** A helper that many things pass through says little about any of them. */
const MOST_HOLDERS = 300;

export interface Uses {
  /** What is done to it, under any name. */
  readonly accesses: readonly Access[];
  /** Every variable that refers to it or to an entry of it, and itself. */
  readonly holders: readonly Place[];
}

function weaker(a: Place["guess"], b: Place["guess"]): Place["guess"] {
  return a === "among" || b === "among" ? "among" : (a ?? b);
}

export function usesOf(variable: Variable): Uses {
  const holders: Place[] = [{ variable, depth: 0 }];
  // What the variable was given may be changed through its other names, which can only speak for a bound.
  for (const source of variable.sources ?? NONE) {
    if (source.depth === 0) holders.push({ variable: source.variable, depth: 0, guess: "among" });
  }
  const seen = new Set(holders.map((place) => place.variable));
  const accesses: Access[] = [];
  for (const place of holders) {
    const isItself = place.variable === variable;
    for (const access of place.variable.accesses ?? NONE) {
      if (isItself) accesses.push(access);
      else if (!access.rebinds) accesses.push(seenFrom(place, access));
    }
    for (const holder of place.variable.holders ?? NONE) {
      const depth = place.depth + holder.depth;
      if (seen.has(holder.variable) || depth > MOST_DEPTH || holders.length > MOST_HOLDERS) continue;
      seen.add(holder.variable);
      holders.push({
        variable: holder.variable,
        depth,
        key: place.depth ? place.key : holder.key,
        guess: weaker(place.guess, holder.guess),
      });
    }
  }
  return { accesses, holders };
}

function seenFrom(place: Place, access: Access): Access {
  const keys = place.depth ? { key: place.key, innerKey: access.innerKey ?? access.key } : undefined;
  return { ...access, ...keys, depth: place.depth + access.depth, guess: weaker(place.guess, access.guess) };
}
