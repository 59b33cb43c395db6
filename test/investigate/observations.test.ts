import { describe, expect, it } from "vitest";
import { at, reportOn, rulesIn } from "./evidence.js";

const DIVERGES = ["source-divergence"];
const primary = { entity: "a:1", source: "db", value: "new", version: 6, written_at: at(0) };
const old = { value: "old", version: 5 };

function withCopy(source, copy, own = {}) {
  const observations = [
    { ...primary, ...own },
    { entity: "a:1", source: "copy", ...copy },
  ];
  return reportOn({ sources: { db: { role: "primary" }, copy: source }, observations });
}

describe("a copy beside its primary", () => {
  const [replica, windowed] = [{ role: "replica" }, { role: "replica", window: "2s" }];
  it.each([
    ["agrees", replica, { value: "new", version: 6 }, []],
    ["agrees without a version", replica, { value: "new" }, []],
    ["has an old version of the same value", replica, { value: "new", version: 5 }, DIVERGES],
    ["is behind with no window", replica, { ...old, at: at(0.001) }, DIVERGES],
    ["is behind within an SLA, which is no window", { ...replica, lag_sla: "2s" }, { ...old, at: at(1) }, DIVERGES],
    ["is behind at the end of its window", windowed, { ...old, at: at(2) }, []],
    ["is behind just after its window", windowed, { ...old, at: at(2.001) }, DIVERGES],
    ["is behind at no known time", windowed, old, DIVERGES],
    ["is ahead inside its window", windowed, { value: "x", version: 7, at: at(1) }, DIVERGES],
    ["has another value at the same version", windowed, { value: "x", version: 6, at: at(1) }, DIVERGES],
    ["was seen before the write", replica, { ...old, at: at(-1) }, []],
    ["is a cache miss", { role: "cache" }, { value: null }, []],
    ["lacks the row", replica, { value: null }, DIVERGES],
    ["is an old checkpoint", { role: "checkpoint" }, { ...old, at: at(-60) }, ["stale-checkpoint"]],
    ["is a current checkpoint", { role: "checkpoint" }, { value: "new", version: 6 }, []],
    ["is a checkpoint that is ahead", { role: "checkpoint" }, { version: 7 }, DIVERGES],
    ["is a second primary", { role: "primary" }, old, DIVERGES],
  ])("%s", async (_, source, copy, rules) => {
    expect(rulesIn(await withCopy(source, copy))).toEqual(rules);
  });

  it.each([
    [5, "5", true],
    [10.5, "10.50", true],
    [true, "t", true],
    [{ a: 1, b: [2] }, '{"b":["2"],"a":1}', true],
    ["2026-03-01 11:00:00+01", "2026-03-01T10:00:00.000Z", true],
    ["007", "7", false],
    ["Paid", "paid", false],
    [0, "", false],
    [{ a: 1 }, { a: 1, b: 2 }, false],
  ])("takes %j and %j as equal: %s", async (value, other, equal) => {
    expect((await withCopy(replica, { value: other }, { value })).verdict).toBe(equal ? "consistent" : "unsafe");
  });

  it("lists expected lag", async () => {
    const report = await withCopy(windowed, { ...old, at: at(0.2) });
    expect(report.staleReads).toEqual([
      { entity: "a:1", source: "copy", version: 5, primaryVersion: 6, ageMs: 200, expected: true },
    ]);
    expect(report).toMatchObject({ verdict: "consistent", inconsistencies: [], recovery: null });
  });

  it("is compared with what the primary held at the time", async () => {
    const seen = (source, version, seconds) => ({ entity: "a:1", source, version, at: at(seconds) });
    const sources = { db: { role: "primary" }, copy: replica };
    const observations = [seen("db", 7, 10), seen("db", 5, 0), seen("copy", 5, 1), seen("copy", 7, 9)];
    expect(rulesIn(await reportOn({ sources, observations }))).toEqual([]);
    expect(rulesIn(await reportOn({ sources, observations: [...observations, seen("copy", 5, 11)] }))).toEqual(
      DIVERGES,
    );
  });

  it("never passes a query that was not fetched", async () => {
    const report = await withCopy({ role: "cache", url_env: "CACHE_URL" }, { query: "a:1" });
    expect(report).toMatchObject({
      verdict: "not-verified",
      findings: [],
      notExamined: ["a:1 in copy: not fetched without --live."],
    });
  });
});

describe("owners, workers and refills", () => {
  const sources = {
    db: { role: "primary" },
    read: { role: "replica" },
    cache: { role: "cache", fills_from: "read" },
    w1: { role: "worker" },
    w2: { role: "worker" },
  };
  it.each([
    [{ w1: 5, w2: 5 }, ["missing-owner"]],
    [{ w1: 5, w2: 6 }, ["lost-update suspected", "missing-owner"]],
    [{ db: 6, w1: 6, w2: 6 }, []],
    [{ db: 6, read: 5, cache: 5 }, [...DIVERGES, ...DIVERGES, "stale-refill suspected"]],
    [{ db: 6, read: 5, cache: 4 }, [...DIVERGES, ...DIVERGES]],
    [{ db: 6, read: 6, cache: 5 }, DIVERGES],
  ])("%j", async (versions, rules) => {
    const observations = Object.entries(versions).map(([source, version]) => ({ entity: "a:1", source, version }));
    expect(rulesIn(await reportOn({ sources, observations }))).toEqual(rules);
  });
});

describe("lag", () => {
  const lagOf = (lag_samples) =>
    reportOn({ sources: { constructor: { role: "replica", lag_sla: "2s", lag_samples } } });
  it.each([
    [["200ms", "300ms", "4500ms"], { p99OverSla: true, meanOverSla: false, pattern: "spiking" }],
    [["3s", "3100ms", "2900ms"], { p99OverSla: true, meanOverSla: true, pattern: "steady" }],
    [["2s"], { p99OverSla: false, pattern: "too-few-samples" }],
    [[...Array(99).fill("100ms"), "9s"], { p99Ms: 100, maxMs: 9000, p99OverSla: false }],
  ])("case %#", async (samples, summary) => {
    const report = await lagOf(samples);
    expect(report.replicationLag.constructor).toMatchObject(summary);
    expect(report.findings.map(({ severity }) => severity)).toEqual(summary.p99OverSla ? ["med"] : []);
  });

  it.each([
    [at(4), "yes", 0],
    [at(60), "no", 1],
    [undefined, "unknown", 0],
  ])("explains a copy seen at %s: %s", async (seen, answer, escalations) => {
    const report = await withCopy({ role: "replica", lag_sla: "2s", lag_samples: ["1s", "5s"] }, { ...old, at: seen });
    expect(report.replicationLag.copy.explainsDivergence).toBe(answer);
    expect(report.escalation).toHaveLength(escalations);
  });
});
