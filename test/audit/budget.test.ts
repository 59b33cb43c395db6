import { expect, test } from "vitest";
import { audit } from "../../src/audit/audit.js";
import { designOf } from "../checks/auditing.js";
import { DOUBLE_SPEND, idsIn, TICKETS } from "./designs.js";

const LIMIT = { maxStates: 40 };
const LONG = {
  entities: { meters: { fields: { id: "int primary key", ticks: "int not null" } } },
  operations: { tick: Array(12).fill("UPDATE meters SET ticks = ticks + 1 WHERE id = :id") },
};

const gapsOf = ({ checks }) => checks.flatMap(({ gaps }) => gaps).join("\n");

test("a search that runs out of states is incomplete, and says where and what to try", async () => {
  const report = audit(
    await designOf({ ...LONG, accepted: [{ rule: "partial-write", reason: "Ticks may be lost." }] }),
    LIMIT,
  );
  expect(report.verdict).toBe("incomplete");
  expect(report.checks.find(({ name }) => name === "concurrency").status).toBe("incomplete");
  expect(gapsOf(report)).toMatch(/tick.*--max-states/s);
});

test("it keeps what it found, and gives the same report every time", async () => {
  const design = await designOf({
    entities: { ...LONG.entities, ...TICKETS.entities },
    operations: { ...LONG.operations, ...TICKETS.operations },
  });
  const report = audit(design, LIMIT);
  expect(gapsOf(report)).toContain("tick");
  expect(idsIn(report.findings)).toContain(DOUBLE_SPEND);
  expect(report.verdict).toBe("unsafe");
  expect(audit(design, LIMIT)).toEqual(report);
});

test.each([1, 2, 3, 5, 8, 13, 21])("with %i states, a flawed design is never passed", async (maxStates) => {
  const { checks } = audit(await designOf(TICKETS), { maxStates });
  expect(["issues", "incomplete"]).toContain(checks.find(({ name }) => name === "race-condition").status);
});

test.each([
  ["a scenario", { scenarios: { rush: { requests: Array(2000).fill("count") } } }, {}],
  ["--requests", {}, { requests: 1e9 }],
])("a crowd in %s is incomplete, with no finding made up", async (_where, rest, options) => {
  const design = await designOf({
    entities: { pages: { fields: { id: "int primary key", hits: "int not null" } } },
    operations: { count: "SELECT hits FROM pages WHERE id = 1\nUPDATE pages SET hits = hits + 1 WHERE id = 1" },
    ...rest,
  });
  const { verdict, findings } = audit(design, options);
  expect([verdict, findings]).toEqual(["incomplete", []]);
});
