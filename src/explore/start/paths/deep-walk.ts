/**
 * Each operation is tried once for each outline of what it sees, mostly in data whose first rows were made in a hurry. A
 * long workflow may then never get to its end. This walk starts anew, and keeps the rows of all tables alive together.
 */
import { memoised, unique } from "../../../model/collections.js";
import { named } from "../../../model/design.js";
import type { Lifecycle } from "../../../model/entity.js";
import type { Value } from "../../../model/sql.js";
import { type Layers, rowsIn } from "../data/data.js";
import { isDrained, type ReachedData } from "../data/data-after-runs.js";
import type { Sight } from "../data/data-outline.js";
import type { Derivation, Explorer } from "../derive-by-running.js";

const MOST_STATES = 6000;
const MOST_PLACES = 60;
/** A row that has ended may have been needed, but nothing more can come of it. */
const WORTH_OF_AN_END = 0.5;
const COST_OF_A_FURTHER_ROW = 1;

/** How many transitions lead to each state. */
const distancesIn = memoised(({ initial, transitions }: Lifecycle): ReadonlyMap<Value, number> => {
  const distances = new Map<Value, number>(initial.map((state) => [state, 1]));
  for (const [state, distance] of distances)
    for (const { from, to } of transitions) if (from === state && !distances.has(to)) distances.set(to, distance + 1);
  return distances;
});

function progressIn({ lab: { design } }: Derivation, { tables }: Sight, layers: Layers): number {
  const worths = tables.map((table) => {
    const [lifecycle] = named(design.entities, table)?.lifecycles ?? [];
    const rows = rowsIn(layers, table);
    if (!lifecycle || rows.length === 0) return 0;
    const ofRows = rows
      .map((row) => row[lifecycle.field] ?? null)
      .map((state) =>
        lifecycle.terminal.some((end) => end === state) ? WORTH_OF_AN_END : (distancesIn(lifecycle).get(state) ?? 1),
      );
    return Math.max(...ofRows) - (rows.length - 1) * COST_OF_A_FURTHER_ROW;
  });
  return worths.reduce((sum, worth) => sum + worth, 0);
}

/** It has steps left to reach, and no run of it has yet done any work. */
export function isIdle({ search, witnesses }: Explorer): boolean {
  return search.unreached.size > 0 && !witnesses.some(({ acts, endsOk }) => acts && endsOk);
}

/** `helpers` are the idle, and those who can change what they see, at any remove. It ends once none is idle. */
export function walkDeep(derivation: Derivation, bare: ReachedData, helpers: readonly Explorer[]): void {
  const { budget } = derivation.lab;
  const sight = {
    tables: unique(helpers.flatMap((each) => each.sight.tables)),
    resources: unique(helpers.flatMap((each) => each.sight.resources)),
  };
  const senders = helpers.filter(({ operation }) => !derivation.waitsForMessage(operation));
  const [limit, seen] = [budget.states + MOST_STATES, new Set<string>()];
  const open = [{ place: bare, progress: 0 }];
  for (let count = 0; count < MOST_PLACES && budget.states < limit && !budget.isLate; count++) {
    const { place } = open.sort((a, b) => b.progress - a.progress || a.place.depth - b.place.depth).shift() ?? {};
    if (!place || !helpers.some(isIdle)) return;
    for (const explorer of senders) {
      const wasIdle = isIdle(explorer);
      const places = wasIdle
        ? derivation.visit(explorer, place)
        : derivation.placesFrom(explorer.search.witnessesIn(place.layers), place.depth + 1);
      // What an idle operation opens up is new to all, and so may be a message for one.
      derivation.spread(wasIdle ? places : places.filter(({ message }) => message));
      for (const next of places.filter(isDrained)) {
        const outline = derivation.featuresOf(next, { operation: explorer.operation, sight }).join();
        if (!seen.has(outline)) open.push({ place: next, progress: progressIn(derivation, sight, next.layers) });
        seen.add(outline);
      }
    }
  }
}
