import { expect, it } from "vitest";
import { investigate } from "../../src/investigate/investigate.js";
import { loadEvidence } from "../../src/read/evidence/index.js";
import { at, NOW, reportOn, rulesIn } from "./evidence.js";

const sources = {
  db: { role: "primary" },
  cache: { role: "cache", fills_from: "read" },
  read: { role: "replica" },
  search: { role: "service" },
  snapshot: { role: "checkpoint" },
};
const seen = (entity, versions) => Object.entries(versions).map(([source, version]) => ({ entity, source, version }));

it("tells the example's story", async () => {
  const report = investigate(await loadEvidence("examples/incident/evidence.yaml"), NOW);
  expect(rulesIn(report)).toEqual([
    "illegal-transition",
    "invariant-violation",
    "lag-exceeded",
    "source-divergence",
    "stale-refill",
  ]);
  expect(report.firstDivergence).toMatchObject({ subject: "orders:41 in redis", at: "2026-03-01T10:00:00Z" });
  expect(report.invariants.map(({ status }) => status)).toEqual(["violated", "holds"]);
  expect(report.fixes[0].findings).toEqual(["invariant-violation:a-completed-order-has-a-shipment"]);
});

it("reads the template without a warning", async () => {
  const report = investigate(await loadEvidence("templates/evidence.yaml"), NOW);
  expect([rulesIn(report), report.warnings]).toEqual([["source-divergence"], []]);
});

it("starts upstream, and repairs a replica before the cache that fills from it", async () => {
  const report = await reportOn({ sources, observations: seen("a:1", { db: 6, cache: 5, read: 5, snapshot: 2 }) });
  expect(report.firstDivergence.subject).toBe("a:1 in read");
  expect(report.firstDivergence.dependents[0]).toBe("cache fills from read.");
  expect(report.recovery.steps.map((step) => step.split(" ", 2).join(" "))).toEqual([
    "Freeze writes",
    "Preserve the",
    "Take read",
    "Remove a:1",
    "Do not",
    "Read the",
    "Resume writes",
  ]);
  expect(report.escalation).toEqual([]);
  expect(report.missingEvidence.join()).toMatch(
    /snapshot is compatible.*snapshot is durable and backed up.*Start logging/,
  );
});

it("escalates divergences that nothing links", async () => {
  const linked = [...seen("a:1", { db: 6, read: 5 }), ...seen("b:1", { db: 6, cache: 5 })];
  expect((await reportOn({ sources, observations: linked })).escalation).toEqual([]);
  const { escalation } = await reportOn({ sources, observations: [...linked, ...seen("c:1", { db: 6, search: 5 })] });
  expect(escalation).toEqual([expect.stringMatching(/^Nothing in the evidence links .*c:1 in search/)]);
});

it.each([
  [6, 1],
  [5, 0],
])("escalates a wrong consumer only if it got every event (up to %i)", async (new_version, escalations) => {
  const events = [{ event_id: "e", entity: "a:1", worker_id: "search", new_version, consumed_at: at(1) }];
  const { escalation } = await reportOn({ sources, events, observations: seen("a:1", { db: 6, search: 4 }) });
  expect(escalation).toEqual(
    Array(escalations).fill(expect.stringContaining("search consumed every logged event of a:1")),
  );
});

it("does not call evidence consistent when nothing in it could be judged", async () => {
  expect((await reportOn({ records: { orders: [{ id: 1 }] } })).verdict).toBe("not-verified");
});
