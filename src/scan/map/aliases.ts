import type { Variable, VariableAccess, VariablePath } from "../facts/program.js";
import { NONE } from "../nodes.js";

import { testsLimit, testsOf } from "./conditions.js";

const MOST_DEPTH = 2;
/** A helper that many things pass through says little about any of them. */
const MOST_HOLDERS = 300;
const MOST_GIVERS = 12;

export interface Uses {
  /** What is done to it, under any name. */
  readonly accesses: readonly VariableAccess[];
  /** Every variable that refers to it or to an entry of it, and itself. */
  readonly holders: readonly VariablePath[];
}

function weaker(a: VariablePath["guess"], b: VariablePath["guess"]): VariablePath["guess"] {
  return a === "among" || b === "among" ? "among" : (a ?? b);
}

/** What it was given, also through parameters that hand it on. */
function givenTo(variable: Variable): Variable[] {
  const given = new Set([variable]);
  for (const each of given) {
    if (given.size > MOST_GIVERS || (each !== variable && each.role !== "parameter")) continue;
    for (const source of each.sources ?? NONE) if (!source.depth) given.add(source.variable);
  }
  return [...given].slice(1);
}

/** Every name for a variable or its entries. Sure ways are followed first, so that a guess never hides one. */
function holdersOf(variable: Variable): VariablePath[] {
  const holders: VariablePath[] = [];
  const seen = new Set<object>();
  const sure: VariablePath[] = [{ variable, depth: 0 }];
  // What the variable was given may be changed through its other names, which can only speak for a bound.
  const guessed = givenTo(variable).map((source): VariablePath => ({ variable: source, depth: 0, guess: "among" }));
  for (let place = sure.shift(); place && holders.length < MOST_HOLDERS; place = sure.shift() ?? guessed.shift()) {
    const identity = place.via ?? place.variable;
    if (seen.has(identity)) continue;
    seen.add(identity);
    holders.push(place);
    for (const holder of (place.variable.holders ?? NONE).slice(0, MOST_HOLDERS)) {
      const [depth, guess] = [place.depth + holder.depth, weaker(place.guess, holder.guess)];
      // What a helper returns is what each caller gave it, and not what this one did.
      if (depth > MOST_DEPTH || (holder.variable.role === "result" && place.via)) continue;
      // Each call that hands the variable itself to a helper counts by itself.
      const via = place.variable === variable && holder.via ? { ...holder.via } : undefined;
      (guess === "among" ? guessed : sure).push({
        variable: holder.variable,
        depth,
        key: place.depth ? place.key : holder.key,
        guess,
        via,
      });
    }
  }
  return holders;
}

export function usesOf(variable: Variable): Uses {
  const holders = holdersOf(variable);
  const accesses = holders.flatMap((place) => {
    const own = place.variable.accesses ?? [];
    return place.variable === variable
      ? own
      : own.filter(({ rebinds }) => !rebinds).map((access) => seenFrom(place, access));
  });
  return { accesses, holders };
}

/** Growth inside a helper, under a key that the helper is given, is growth at the call with the caller's key. */
function atCall({ via, variable }: VariablePath, access: VariableAccess): VariableAccess {
  const key = access.key?.unit.symbols.get(access.key.node);
  const given = key?.kind === "variable" ? via?.call.args[variable.routine?.parameters.indexOf(key) ?? -1] : undefined;
  if (!via || !given || access.does !== "grow" || testsOf(access.site).some(testsLimit)) return access;
  return { ...access, site: via.site, key: { node: given, unit: via.site.routine.unit }, value: undefined };
}

function seenFrom(place: VariablePath, inner: VariableAccess): VariableAccess {
  const access = atCall(place, inner);
  const keys = place.depth ? { key: place.key, innerKey: access.innerKey ?? access.key } : undefined;
  return { ...access, ...keys, depth: place.depth + access.depth, guess: weaker(place.guess, access.guess) };
}
