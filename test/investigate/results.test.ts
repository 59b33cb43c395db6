import { expect, it } from "vitest";
import { reportOn, rulesIn } from "./evidence.js";

const event = (result) => ({ event_id: "e1", entity: "orders:1", previous_version: 1, new_version: 2, result });
const twice = (result, rest = {}) => reportOn({ events: [event("ok"), event(result)], ...rest });

it.each(["succeeded", "Applied", 200, true, "200 OK", "HTTP 201", "processed_successfully"])(
  "%s is applied",
  async (result) => {
    expect(rulesIn(await twice(result))).toEqual(["duplicate-event"]);
  },
);

it.each([
  "FAILED",
  "error: disk full",
  false,
  409,
  "not applied",
  "alreadyProcessed",
  "rolled_back",
  "no-op",
  "version_conflict",
  "skipped (duplicate)",
])("%s is not applied", async (result) => expect((await twice(result)).verdict).toBe("consistent"));

it.each([
  "erledigt",
  "成功",
  "✓",
  0,
  1,
  "timeout",
  504,
  "no error",
  "not failed",
  "conflict_resolved",
  "partially applied",
  "ok (duplicate)",
])("%s may be either", async (result) => {
  const report = await twice(result);
  expect([report.verdict, rulesIn(report)]).toEqual(["not-verified", ["duplicate-event suspected"]]);
  expect(report.notExamined).toEqual([expect.stringContaining(`"${result}"`)]);
});

it("takes the evidence's own words first", async () => {
  const results = { applied: ["Erledigt", 0, "skipped"], refused: 1 };
  const verdicts = await Promise.all(
    ["erledigt", 0, "skipped", 1].map(async (word) => (await twice(word, { results })).verdict),
  );
  expect(verdicts).toEqual(["unsafe", "unsafe", "unsafe", "consistent"]);
});

it("keeps a finding confirmed that needs no unknown word", async () => {
  expect(rulesIn(await reportOn({ events: ["ok", "egal", "ok"].map(event) }))).toEqual(["duplicate-event"]);
});

it.each([
  ["a misspelt field", { events: [{ event_id: "a", entity: "orders:1", new_versoin: 1 }] }, "new_versoin"],
  ["an empty file", { events: [event("ok"), "none.jsonl"] }, "holds no events"],
  ["records of no table", { design: "d.json", events: [event("ok")], records: { ordres: [] } }, "ordres"],
  [
    "an invariant that is not simulated",
    { design: "d.json", events: [event("ok")], records: { orders: [] } },
    "mystery",
  ],
])("with %s, the rest is not called consistent", async (_, evidence, cause) => {
  const design = { schema: "CREATE TABLE orders (id int);", invariants: { a: "SELECT mystery(id) FROM orders" } };
  const { verdict, notExamined } = await reportOn(evidence, { "none.jsonl": "", "d.json": JSON.stringify(design) });
  expect([verdict, notExamined.join()]).toEqual(["not-verified", expect.stringContaining(cause)]);
});
