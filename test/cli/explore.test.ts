import { expect, test } from "vitest";
import { TICKETS } from "../audit/designs.js";
import { folderWith, logicAudit } from "../logic-audit.js";

const twoBookings = (seats) => ({
  given: { shows: [{ id: 1, seats }] },
  requests: [{ book: { id: 1 } }, { book: { id: 1 } }],
});
const designWith = (scenarios) => JSON.stringify({ ...TICKETS, scenarios });
const cwd = folderWith({
  "none.json": designWith({}),
  "one.json": designWith({ "last seat": twoBookings(1) }),
  "two.json": designWith({ "last seat": twoBookings(1), "room for both": twoBookings(2) }),
  "broken.json": designWith({ "no number": twoBookings(null) }),
});
const explore = (...args) => logicAudit(["explore", ...args], { cwd });

test("lists every outcome as JSON, and succeeds though one is not sound", () => {
  const { status, stdout } = explore("two.json", "--scenario", "last seat", "--format", "json");
  const { complete, outcomes } = JSON.parse(stdout);
  const outcome = (requests, seats, sound) =>
    expect.objectContaining({
      requests,
      tables: { shows: [{ id: 1, seats }] },
      shown: [{}, {}],
      deadlock: false,
      sound,
    });
  expect([status, complete, outcomes.length]).toEqual([0, true, 3]);
  expect(outcomes).toEqual(
    expect.arrayContaining([
      outcome(["ok", "ok"], -1, false),
      outcome(["ok", "rejected"], 0, true),
      outcome(["rejected", "ok"], 0, true),
    ]),
  );
});

test("the only scenario needs no name", () => {
  const { stdout } = explore("one.json");
  expect(stdout).toMatch(/no one-at-a-time order gives this\n +A +ok\n +B +ok\n +shows +id = 1, seats = -1\n/);
  expect(stdout).toMatch(/3 outcomes in \d+ states, 1 not sound\.\n$/);
});

test("says when a budget cut the search short", () => {
  expect(explore("one.json", "--max-states", "2").stdout).toContain("Incomplete");
});

test.each([
  [["none.json"], /has no scenario\..*`scenarios`/s],
  [["two.json"], /several scenarios.*last seat, room for both/s],
  [["two.json", "--scenario", "last seet"], /no scenario "last seet".*last seat/s],
  [["broken.json"], /broken\.json:1.*seats/s],
])("explore %j is refused with the mend", (args, message) => {
  expect(explore(...args)).toEqual({ status: 2, stdout: "", stderr: expect.stringMatching(message) });
});
