import fc from "fast-check";
import { describe, expect } from "vitest";
import { observe } from "../../src/explore/behaviour.js";
import { offenders } from "../../src/explore/declared-rules.js";
import { withoutIdleCompany } from "../../src/explore/experiments/races/skip-idle-polls.js";
import { Trial } from "../../src/explore/experiments/trial.js";
import { isDeed } from "../../src/explore/observed/writes.js";
import { wholeView } from "../../src/explore/outcome/view.js";
import { Lab } from "../../src/explore/prepared-design.js";
import { Notebook } from "../../src/explore/reuse/known-races.js";
import { Budget } from "../../src/explore/search/budget.js";
import { load } from "../../src/explore/start/data/data.js";
import { designOf } from "../checks/auditing.js";
import { longTest, testRuns } from "../tiers.js";
import { GIVEN, randomChain, sweep } from "./random-chains.js";

const START = { tables: GIVEN, resources: {} };
const CALLS = [1, 2].map((id) => ({ operation: "place", params: { id } }));

const labOf = async (data) => new Lab(await designOf(data), new Budget({ maxStates: 3000 }));
const trialOf = (lab, calls = CALLS) => new Trial(lab, load(lab, START), { top: START }, calls);

/** The outcomes, and the invariants that are broken on the way. */
function resultsOf(lab, policy) {
  const trial = trialOf(lab);
  const [results, before] = [new Set(), lab.budget.states];
  const onWorld = (trail, isFinal) => {
    for (const invariant of trial.scope.invariants)
      if (offenders(lab.machine, trail.world, invariant).length > 0) results.add(invariant.name);
    if (isFinal) results.add(wholeView(lab.design, trial.settled(trail).world).key + trail.world.deadlocked);
  };
  trial.explore(policy, { onWorld });
  fc.pre(trial.isComplete);
  return { results: [...results].sort(), states: lab.budget.states - before };
}

describe.each([
  ["overlapping", { overlap: 2, retries: true }, 20],
  ["running ahead", { overlap: 2, retries: true, runsAhead: true }, 20],
  ["in any order of delivery", { overlap: 1, requestsFirst: true }, 60],
])("chains of consumers, %s,", (_how, policy, all) => {
  testRuns("lose no outcome to the reduced search", { quick: 10, all }, async (runs) => {
    const seen = { races: 0, reduced: 0, whole: 0 };
    const property = fc.asyncProperty(randomChain, async (data) => {
      const lab = await labOf(data);
      const [whole, reduced] = [resultsOf(lab, { ...policy, unreduced: true }), resultsOf(lab, policy)];
      expect(reduced.results).toEqual(whole.results);
      seen.races += Number(whole.results.length > 1);
      seen.reduced += reduced.states;
      seen.whole += whole.states;
    });
    await fc.assert(property, { seed: 11, ...runs, endOnFailure: true });
    expect(seen.races).toBeGreaterThan(runs.numRuns / 10);
    expect(seen.reduced).toBeLessThan(seen.whole);
  });
});

longTest("a poll that is left out of a race never does anything in it", async () => {
  const seen = { left: 0, kept: 0 };
  const property = fc.asyncProperty(randomChain, sweep, sweep, async (data, early, late) => {
    const lab = await labOf({ ...data, operations: { ...data.operations, early, late } });
    const [call] = CALLS;
    const all = ["early", "late"].map((operation) => trialOf(lab, [call, { operation, params: {} }]));
    const kept = withoutIdleCompany(trialOf(lab, [call]), all);
    expect(kept.length).toBeGreaterThan(0);
    for (const trial of all.filter((each) => !kept.includes(each))) {
      const onMove = ({ events }) =>
        expect(events.filter((event) => event.by?.seat === 1 && isDeed(event))).toEqual([]);
      trial.explore({ overlap: 2, unreduced: true }, { onMove, onWorld: () => {} });
      seen.left++;
    }
    seen.kept += Number(kept.length === 2 && data.database === "postgres");
  });
  await fc.assert(property, { seed: 12, numRuns: 60 });
  expect(seen.left).toBeGreaterThan(5);
  expect(seen.kept).toBeGreaterThan(0);
});

longTest("a design shows the same anomalies after an earlier version has been run as it does by itself", async () => {
  const seen = { fresh: 0, again: 0 };
  const told = ({ anomalies }) =>
    anomalies.map(({ kind, cause, trial }) => JSON.stringify([kind, cause, trial.calls, trial.start]));
  const edits = fc.constantFrom(
    "UPDATE orders SET state = state + 1 WHERE id = :id",
    "SELECT state FROM orders WHERE id = :id\nUPDATE orders SET state = :state + 1 WHERE id = :id",
    "SELECT weight FROM parcels WHERE id = :id\nrequire weight > 0\nUPDATE parcels SET weight = weight - 1 WHERE id = :id",
  );
  const property = fc.asyncProperty(randomChain, edits, edits, async (data, ...versions) => {
    const [before, after] = await Promise.all(
      versions.map((edit) => designOf({ ...data, operations: { ...data.operations, edit } })),
    );
    const notebook = new Notebook();
    fc.pre(observe(before, new Budget({ maxStates: 1000 }), 2, { notebook }).cuts.length === 0);
    const [fresh, again] = [observe(after, new Budget()), observe(after, new Budget(), 2, { notebook })];
    expect(told(again)).toEqual(told(fresh));
    seen.fresh += fresh.lab.budget.states;
    seen.again += again.lab.budget.states;
  });
  await fc.assert(property, { seed: 13, numRuns: 6, endOnFailure: true });
  expect(seen.again).toBeLessThan(seen.fresh * 0.9);
});
