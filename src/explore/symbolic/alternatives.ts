/** A guard such as `:size IN (10, 30)` can hold in several ways. A run took one, and a solution may take another. */

import { unique } from "../../model/collections.js";
import { type Conjunction, gapOf, type Unknown, type Values } from "./linear.js";
import { solve } from "./solver.js";

const MOST_TRIES = 12;

/** As `solve`. Only where that fails is a kept guard met in another way. */
export function solveAnyWay(
  wanted: Conjunction,
  kept: Conjunction,
  from: Values,
  unbounded?: ReadonlySet<Unknown>,
): Values | undefined {
  const guards = unique(kept.flatMap(({ among }) => (among ? [among] : [])));
  if (guards.length === 0) return solve(wanted, kept, from, unbounded);
  const holdingIn = (ways: readonly Conjunction[], values: Values): Conjunction | undefined =>
    ways.find((way) => gapOf(way, values) === 0);
  const fixed = kept.filter(({ among }) => !among);
  const usual = solve(wanted, [...fixed, ...guards.flatMap((ways) => holdingIn(ways, from) ?? [])], from, unbounded);
  if (usual) return usual;
  // Without any of those guards at first, and then with each way of the first that is broken.
  const open = [wanted];
  for (let tries = 0, next = open.pop(); next && tries < MOST_TRIES; tries++, next = open.pop()) {
    const values = solve(next, fixed, from, unbounded);
    const broken = values && guards.find((ways) => !holdingIn(ways, values));
    if (values && !broken) return values;
    for (const way of broken?.toReversed() ?? []) open.push([...next, ...way]);
  }
  return undefined;
}
