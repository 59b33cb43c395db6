import { expect, test } from "vitest";
import { exhibitOf, findingsOf, reportOn, reportOnFixture } from "./auditing.js";

const cellsOf = ({ timeline }) =>
  timeline.map(({ actor, line, text, values, mark = "", note = "" }) => [actor, line, text, ...values, mark, note]);

test("two sales both read 5 and both write 4, where it should be 3", async () => {
  const { findings } = await reportOnFixture("concurrency/five-in-stock.flawed.yaml");
  expect(findings).toMatchObject([{ rule: "lost-update", start: ["products 1 has stock = 5"], watched: ["stock"] }]);
  expect(cellsOf(findings[0])).toEqual([
    ["A", 10, "read stock = 5, ok", "5", "check", ""],
    ["B", 10, "read stock = 5, ok", "5", "check", ""],
    ["A", 12, "set stock = 4", "4", "stale", ""],
    ["B", 12, "set stock = 4", "4", "use", "should be 3"],
  ]);
});

test("a double spend marks the write that falls between a check and its use", async () => {
  const { findings } = await reportOn(`schema: CREATE TABLE coupons (id int PRIMARY KEY, remaining int NOT NULL)
operations:
  use: |
    SELECT remaining FROM coupons WHERE id = :id
    require remaining > 0
    UPDATE coupons SET remaining = remaining - 1 WHERE id = :id
`);
  expect(findings).toMatchObject([
    { rule: "double-spend", severity: "critical", start: ["coupons 1 has remaining = 1"], watched: ["remaining"] },
  ]);
  expect(cellsOf(findings[0])).toEqual([
    ["A", 4, "read remaining = 1, ok", "1", "check", ""],
    ["B", 4, "read remaining = 1, ok", "1", "check", ""],
    ["A", 6, "take 1 from remaining", "0", "stale", ""],
    ["B", 6, "take 1 from remaining", "-1", "use", "should be 0"],
  ]);
});

test("a fault's timeline shows where it struck, the recovery, and what is left wrong", async () => {
  const [finding] = findingsOf(await reportOnFixture("state-machine/export-left-running.flawed.yaml"), "stuck-state");
  expect(finding.watched).toEqual(["status"]);
  expect(cellsOf(finding)).toEqual([
    ["A", 21, "set status = 'running', lease_until = later", "'running'", "", ""],
    ["A", 24, "crash", "'running'", "fault", ""],
    ["system", 24, "restart", "'running'", "recovery", "should be 'queued'"],
  ]);
});

test("revenue in memory is lost by a clean restart and by a crash", async () => {
  const report = await reportOnFixture("ghost-state/revenue-in-memory.flawed.yaml");
  expect(exhibitOf(report, "After a restart")).toMatchObject({
    columns: ["State", "Restart", "Before", "After", "Expected"],
    rows: [
      ["revenue", "clean", "1", "0", "1"],
      ["revenue", "crash", "1", "0", "1"],
      ["revenue", "just after a reset", "-", "-", "never reset"],
    ],
  });
});
