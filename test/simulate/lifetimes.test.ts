import { describe, expect, test } from "vitest";
import { runOperation } from "../../src/explore/run.js";
import { extend, trailFrom } from "../../src/explore/search/search.js";
import { worldOf } from "../../src/explore/start/data/world.js";
import { passUntil } from "../../src/simulate/clock.js";
import { START_TIME } from "../../src/simulate/generated.js";
import { Machine } from "../../src/simulate/machine.js";
import { printSteps } from "../../src/write/steps.js";
import { designOf } from "../checks/auditing.js";

const MINUTE = 60_000;
const designWith = (steps) => designOf({ resources: { keys: { in: "cache" } }, operations: { run: steps.join("\n") } });

async function after(steps, requests = [{}]) {
  const design = await designWith(steps);
  const machine = new Machine(design);
  const start = trailFrom(worldOf(machine, { tables: {}, resources: {} }));
  return requests.reduce((trail, params) => runOperation(machine, trail, design.operations[0], params), start);
}

const entriesOf = ({ world }) => Object.fromEntries([...world.cells.values()].map(({ key, value }) => [key, value]));
const later = (trail, minutes) => entriesOf(extend(trail, passUntil(trail.world, START_TIME + minutes * MINUTE)));

describe("an entry's own lifetime", () => {
  test("ends at its time, and the shorter one first", async () => {
    const trail = await after(["set keys['long'] = 1 for 10m", "set keys['short'] = 2 for 1m", "set keys['kept'] = 3"]);
    expect(later(trail, 0.5)).toEqual({ long: 1, short: 2, kept: 3 });
    expect(later(trail, 2)).toEqual({ long: 1, kept: 3 });
    expect(later(trail, 11)).toEqual({ kept: 3 });
  });

  test.each([
    ["add 1 to keys[1]", {}],
    ["set keys[1] = 5 if absent for 1h", {}],
    ["set keys[1] = 1", { 1: 1 }],
    ["expire keys[1] after 1h", { 1: 1 }],
  ])("after %s", async (step, left) => {
    expect(later(await after(["set keys[1] = 1 for 1m", step]), 2)).toEqual(left);
  });

  test("expire makes no entry, and add returns the sum", async () => {
    const steps = ["expire keys[1] after 1m", "add 2 + rows to keys[2] returning n", "set keys[3] = n * 10"];
    expect(entriesOf(await after(steps, [{}, {}]))).toEqual({ 2: 4, 3: 40 });
  });

  test("of two equal lifetimes, the one that began first ends first", async () => {
    const trail = await after(["set keys[:id] = 1 for 1m"], [{ id: 1 }, { id: 2 }]);
    const [first] = trail.world.cells.values();
    expect(entriesOf(passUntil(trail.world, first.expiry.at))).toEqual({ 2: 1 });
  });
});

test.each([
  ["set keys[1] = 1 for 1 hour 30 minutes if absent", "set keys[1] = 1 if absent for 90m"],
  ["expire keys[1] after INTERVAL '2 days'", "expire keys[1] after 2d"],
  ["add 1 to keys[1] returning n", "add 1 to keys[1] returning n"],
])("%s is written back", async (step, text) => {
  expect(printSteps((await designWith([step])).operations[0].steps, "postgres")).toBe(text);
});
