import { memoised } from "../model/collections.js";
import type { Behaviour } from "./behaviour.js";
import { growthOf, growthOnFailureOf } from "./experiments/lifetime/growth.js";
import { leakOf } from "./experiments/lifetime/leak.js";
import { immortalOf } from "./experiments/lifetime/missing-expiry.js";
import { fallOf, lossesOf } from "./experiments/lifetime/reset.js";
import { restartsOf } from "./experiments/lifetime/restart.js";
import { crowdIn } from "./experiments/races/crowded-rivals.js";
import { lookAlikesIn } from "./experiments/races/similar-rivals.js";
import { sequencesThrough } from "./experiments/sequences/tree.js";
import type { Coverage } from "./observed/coverage.js";
import type { Observations } from "./observed/observations.js";
import { raceOf } from "./recorded-race.js";
import { unstartable } from "./start/data/scenario-data.js";
import { MOST_FILLERS } from "./start/limits/repetition.js";

/** What takes work is a getter: judging an edit asks for little of it. */
function coverageOf(behaviour: Behaviour): Coverage {
  const { lab, found, requests, counts, cuts } = behaviour;
  return {
    requests,
    counts,
    cuts,
    budget: lab.budget,
    allowances: lab.allowed.used,
    madeUpTables: lab.madeUp,
    loweredLimits: lab.scale.thresholds,
    get pairsStoodFor() {
      return lookAlikesIn(lab).passedOver + crowdIn(lab).passedOver;
    },
    get unreached() {
      return behaviour.unreached;
    },
    get unstartable() {
      return unstartable(lab.machine);
    },
    get beyondReach() {
      const far = [...found].filter(([, { search }]) =>
        [...search.flips.tooFar].some((key) => !search.flips.made.has(key)),
      );
      return { operations: far.map(([operation]) => operation), mostRows: MOST_FILLERS };
    },
  };
}

/** A design's behaviour, as rules see it. */
export const observationsOf = memoised(
  (behaviour: Behaviour): Observations => ({
    lab: behaviour.lab,
    operations: [...behaviour.found.keys()],
    anomalies: behaviour.anomalies,
    repeats: behaviour.repeats,
    coverage: coverageOf(behaviour),
    raceOf: (trail) => raceOf(behaviour.lab.machine, trail),
    growthOf: (resource) => growthOf(behaviour, resource),
    growthOnFailureOf: (resource) => growthOnFailureOf(behaviour, resource),
    leakOf: (resource, owners) => leakOf(behaviour, resource, owners),
    immortalOf: (resource) => immortalOf(behaviour, resource),
    fallOf: (reader, label) => fallOf(behaviour, reader, label),
    losses: () => lossesOf(behaviour),
    restarts: () => restartsOf(behaviour),
    sequencesThrough: (operation) => sequencesThrough(behaviour, operation),
  }),
);
