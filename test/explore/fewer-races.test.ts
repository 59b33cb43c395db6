/** Races that others stand for, held against racing every pair in full. */
import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { flawId } from "../../src/audit/examine.js";
import { inspector } from "../../src/audit/inspection.js";
import * as crowdedRivals from "../../src/explore/experiments/races/crowded-rivals.js";
import { lookAlikesIn } from "../../src/explore/experiments/races/similar-rivals.js";
import { Budget } from "../../src/explore/search/budget.js";
import { racersOf } from "../../src/fixes/flaw.js";
import { designOf } from "../checks/auditing.js";
import { spyOnExport } from "../spying.js";
import { testRuns } from "../tiers.js";
import { crowdOf, OWN_WORK, RIVALRIES, randomCrowd } from "./random-crowds.js";

/** A deadlock has an id for each pair, and is reported by operation. */
function findingsIn({ flaws }) {
  const namesOf = (flaw) =>
    flaw.site.locks ? racersOf(flaw.site).map(({ name }) => `deadlock of ${name}`) : flawId(flaw);
  return new Set(flaws.flatMap(namesOf));
}

/** Expects the findings of the whole, and gives how many there are and how many races were spared. */
async function compared(data, isCrowded) {
  const design = await designOf(data);
  const crowds = spyOnExport(crowdedRivals, "areCrowd").mockReturnValue(isCrowded);
  const reduced = inspector(new Budget(), 2)(design);
  crowds.mockReturnValue(false);
  const alike = vi
    .spyOn(Object.getPrototypeOf(lookAlikesIn(reduced.behaviour.lab)), "lineupsOf")
    .mockImplementation((_a, _b, _takesTurns, own) => own());
  const whole = inspector(new Budget(), 2)(design);
  alike.mockRestore();
  expect(findingsIn(reduced)).toEqual(findingsIn(whole));
  return { findings: whole.flaws.length, spared: whole.behaviour.counts.races - reduced.behaviour.counts.races };
}

describe.each([
  ["one rival of each kind", true],
  ["one pair for those that are alike", false],
])("%s", (_, isCrowded) => {
  testRuns("loses no finding", { quick: 3, all: 40 }, async (runs) => {
    const all = [];
    const property = fc.asyncProperty(randomCrowd, async (data) => void all.push(await compared(data, isCrowded)));
    await fc.assert(property, { seed: 1, ...runs, endOnFailure: true, unbiased: true });
    expect(all.some(({ findings, spared }) => findings > 0 && spared > 0)).toBe(true);
  });

  const { counts, copies } = OWN_WORK;
  test.each([
    ["a threshold and a value that is set", "closing", { amounts: [7, 3, 2, 3], tips: true }],
    ["a threshold and a value that is inserted", "slips", { amounts: [5, 2, 5, 7] }],
    ["what both make of their reads", "skew", { afters: [counts, counts, copies, copies] }],
  ])("keeps a finding that turns on %s", async (_, rivalry, { amounts = [2, 2, 2, 2], afters, tips }) => {
    const works = amounts.map((_, at) => ({ after: afters?.[at] ?? counts }));
    const data = crowdOf({ rivalry: RIVALRIES[rivalry], works, amounts, isWrapped: true, tips });
    expect((await compared(data, isCrowded)).findings).toBeGreaterThan(0);
  });
});
