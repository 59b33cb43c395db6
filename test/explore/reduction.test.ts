import fc from "fast-check";
import { describe, expect } from "vitest";
import { stringify } from "yaml";
import { exploreScenario } from "../../src/explore/scenario.js";
import { designOf } from "../checks/auditing.js";
import { testRuns } from "../tiers.js";
import { KINDS, randomDesign } from "./random-designs.js";

const MOST_STATES = 5000;

// Serial keys follow the order of the inserts, and outcomes that differ only in them are equal.
function canonical({ tables: { notes = [], ...tables }, resources, ...outcome }) {
  const entries = Object.entries(resources).flatMap(([name, all]) =>
    all.map(({ key, value }) => `${name}[${key}]=${value}`),
  );
  const sorted = (_, value) =>
    value?.constructor === Object ? Object.fromEntries(Object.entries(value).sort()) : value;
  return JSON.stringify(
    { ...outcome, tables, entries: entries.sort(), notes: notes.map(({ seen }) => seen).sort() },
    sorted,
  );
}

describe.each([
  ["tables", 2, 100],
  ["tables", 3, 30],
  ["resources", 2, 60],
  ["resources", 3, 30],
  ["everything", 2, 80],
  ["everything", 3, 20],
])("%s, %i requests", (kind, requests, all) => {
  testRuns("the reduced search finds the same outcomes", { quick: 8, all }, async (runs) => {
    const seen = { races: 0, reduced: 0, unreduced: 0 };
    const property = fc.asyncProperty(randomDesign(KINDS[kind], requests).map(stringify), async (text) => {
      const design = await designOf(text);
      const whole = exploreScenario(design, design.scenarios[0], { unreduced: true, maxStates: MOST_STATES });
      fc.pre(whole.complete);
      const reduced = exploreScenario(design, design.scenarios[0]);
      expect(reduced.outcomes.map(canonical).sort()).toEqual(whole.outcomes.map(canonical).sort());
      seen.races += whole.outcomes.length > 1 ? 1 : 0;
      seen.reduced += reduced.states;
      seen.unreduced += whole.states;
    });
    await fc.assert(property, { seed: 7, ...runs });
    expect(seen.races).toBeGreaterThan(runs.numRuns / 10);
    expect(seen.reduced).toBeLessThan(seen.unreduced);
  });
});
