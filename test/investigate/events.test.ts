import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { at, reportOn, rulesIn } from "./evidence.js";

const write = (event_id, previous_version, new_version, rest = {}) => ({
  event_id,
  entity: "orders:1",
  previous_version,
  new_version,
  ...rest,
});
const times = (published, consumed) => ({ published_at: at(published), consumed_at: consumed && at(consumed) });
const sent = (id, published, consumed, rest = {}) =>
  write(id, undefined, undefined, { ...times(published, consumed), ...rest });
const cache = (operation, version, rest = {}) => write(operation, undefined, version, { operation, ...rest });
const _ = undefined;

describe("event rules", () => {
  it.each([
    ["a clean chain, newest first", [write("b", 2, 3), write("a", 1, 2)], []],
    ["one event twice", [write("a", 1, 2), write("a", 1, 2, { result: "OK" })], ["duplicate-event"]],
    ["a repeat that was skipped", [write("a", 1, 2), write("a", 1, 2, { result: "duplicate" })], []],
    ["one id on two entities", [write("a", 1, 2), write("a", 1, 2, { entity: "orders:2" })], []],
    [
      "a producer's and a consumer's row",
      [sent("a", 1), write("a", _, _, { consumed_at: at(2) }), sent("b", 3, 4)],
      [],
    ],
    ["two writes from one version", [write("a", 1, 2), write("b", 1, 2, { result: "Success" })], ["lost-update"]],
    ["a read beside a write", [write("a", 1, _, { operation: "read" }), write("b", 1, 2)], []],
    ["an overtaken event", [sent("a", 1, 9), sent("b", 2, 3)], ["event-reordering"]],
    [
      "an overtaken event that was refused",
      [
        write("a", 1, 2, times(0, 1)),
        write("b", 2, 3, { ...times(1, 9), result: "stale" }),
        write("c", 3, 4, times(2, 3)),
      ],
      [],
    ],
    ["equal times", [sent("a", 1, 9), sent("b", 1, 3), sent("c", 2, 9)], []],
    ["a late redelivery", [sent("a", 1, 2), sent("b", 3, 4), sent("a", 1, 9)], ["duplicate-event"]],
    ["order across entities", [sent("a", 1, 9), sent("b", 2, 3, { entity: "orders:2" })], []],
    ["an event passed over", [sent("a", 1), sent("b", 2, 3)], ["lost-event"]],
    ["the last event still on its way", [sent("a", 1, 2), sent("b", 3)], []],
    ["a gap", [write("a", 1, 2), write("c", 3, 4)], ["lost-event"]],
    [
      "a gap that a failed write does not fill",
      [write("a", 1, 2), write("b", 2, 3, { result: "error" }), write("c", 3, 4)],
      ["lost-event"],
    ],
    ["a gap in new versions", [write("a", _, 1), write("c", _, 3)], ["lost-event"]],
    ["versions that are positions", [write("a", _, 100), write("c", _, 250)], ["lost-event suspected"]],
    ["a chain with wide steps", [write("a", 10, 20), write("b", 20, 30)], []],
    ["a lowered version", [write("a", 14, 15), write("b", 15, 12)], ["version-regression"]],
    ["a refused lowering", [write("a", 15, 12, { result: "rejected" })], []],
    [
      "a lowering by time",
      [write("b", _, 4, { consumed_at: at(2) }), write("a", _, 5, { consumed_at: at(1) })],
      ["version-regression"],
    ],
    ["a lowering by lines", [write("a", _, 5), write("b", _, 4)], ["version-regression suspected"]],
    ["an old fill", [write("w", 5, 6), cache("invalidate"), cache("cache_fill", 5)], ["stale-refill"]],
    ["an old fill in other words", [cache("redis.DEL", 6), cache("cacheSet", 5)], ["stale-refill"]],
    [
      "an old fill by value",
      [write("w", _, _, { previous_value: "x", new_value: "y" }), cache("evict"), cache("fill", _, { new_value: "x" })],
      ["stale-refill"],
    ],
    [
      "an old fill while the write is on its way to a replica",
      [
        write("w", 5, 6, times(0, 9)),
        cache("invalidate", _, { consumed_at: at(1) }),
        cache("fill", 5, { consumed_at: at(2) }),
      ],
      ["stale-refill"],
    ],
    ["a fresh fill", [write("w", 5, 6), cache("invalidate"), cache("cache_fill", 6)], []],
    ["an old fill that was invalidated", [write("w", 5, 6), cache("cache_fill", 5), cache("invalidate")], []],
    [
      "a write that only sounds like a fill",
      [write("a", 1, 2, { operation: "fill_order" }), write("b", 1, 2, { operation: "mark_read" })],
      ["lost-update"],
    ],
  ])("%s", async (_name, events, rules) => {
    expect(rulesIn(await reportOn({ events }))).toEqual(rules);
  });

  it("finds nothing in a sound log in any order, and the one event that is dropped from it", async () => {
    const chain = Array.from({ length: 8 }, (_item, n) => write(`e${n}`, n, n + 1, times(n, n + 0.5)));
    const property = fc.asyncProperty(
      fc.shuffledSubarray(chain, { minLength: 8 }),
      fc.integer({ min: 1, max: 6 }),
      async (events, n) => {
        expect(rulesIn(await reportOn({ events }))).toEqual([]);
        const { findings } = await reportOn({ events: events.filter((event) => event !== chain[n]) });
        expect(findings.map(({ message }) => message)).toEqual([expect.stringContaining(`version ${n + 1}:`)]);
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 15 });
  });

  it("finds single faults in one entity's long history", async () => {
    const chain = Array.from({ length: 3000 }, (_item, n) => write(`e${n}`, n, n + 1));
    const log = [...chain, chain[17], write("rival", 2500, 2501)].map((event) => JSON.stringify(event)).join("\n");
    const { findings } = await reportOn({ events: "log" }, { log });
    expect(findings.map(({ message }) => message)).toEqual([
      "e2500 and rival both succeeded from version 2500. Neither saw the other's change.",
      "e17 was applied to orders:1 twice (lines 18 and 3001).",
    ]);
  });

  it("keeps the earliest of very many findings, and names the rest", async () => {
    const twice = (n) => `${JSON.stringify(sent("a", 500 - n, 501 - n, { entity: `orders:${n}` }))}\n`.repeat(2);
    const report = await reportOn(
      { events: "log" },
      { log: Array.from({ length: 450 }, (_item, n) => twice(n)).join("") },
    );
    expect([report.findings.length, report.omitted[0].subjects.length]).toEqual([100, 350]);
    expect(report.firstDivergence.subject).toBe("orders:449");
  });
});
