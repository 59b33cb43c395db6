import { expect, it } from "vitest";
import { afterChoosing, findingsOf, reportOn } from "./auditing.js";

const tracking = (steps, bound = {}) => ({
  resources: { running: { in: "memory", ephemeral: true, metric: "running", ...bound } },
  externals: { "maps.find": { effect: "none" } },
  operations: { find: `set running[:request] = 1\n${steps}\nremove running[:request]` },
});

const CALL = "call maps.find(:address)";

it("finds the entry that a failed call leaves behind, and has a verified fix", async () => {
  expect(findingsOf(await reportOn(tracking(CALL)), "unbounded-state")).toMatchObject([
    { severity: "med", message: expect.stringContaining("If maps.find fails"), fixes: [{ verified: true }] },
  ]);
});

it.each([
  ["the failure is caught", tracking(`try:\n  ${CALL}\ncatch:\n  remove running[:request]\n  reject`)],
  ["nothing between can fail", tracking("pass")],
  ["entries expire", tracking(CALL, { ttl: "1m" })],
])("finds no such leak where %s", async (_why, design) => {
  expect(findingsOf(await reportOn(design), "unbounded-state")).toEqual([]);
});

it("lets the author say that the entry always goes", async () => {
  expect(findingsOf(await afterChoosing(tracking(CALL), "always-removed:running", "B"), "unbounded-state")).toEqual([]);
});

const presence = (move) => ({
  resources: {
    sockets: { in: "memory", ephemeral: true, refcounted: true, metric: "sockets" },
    cursors: { in: "memory", ephemeral: true, bounded_by: "sockets", metric: "cursors" },
  },
  operations: {
    open: "set sockets[:id] = :user",
    close: "atomic:\n  remove sockets[:id]\n  remove cursors[:id]",
    move,
  },
});

it.each([
  ["set cursors[:id] = :at", ["med"]],
  ["atomic:\n  get user = sockets[:id]\n  require user IS NOT NULL\n  set cursors[:id] = :at", []],
])("judges a write for a key that the owner may lack: %j", async (move, severities) => {
  const leaks = findingsOf(await reportOn(presence(move)), "eviction-leak");
  expect(leaks.map(({ severity }) => severity)).toEqual(severities);
});
