/** A finding names the operation that has to change, and says no more than its run shows. */
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { flawsOn, reportOn } from "./auditing.js";

const fixture = (name) => readFileSync(`test/fixtures/designs/${name}.yaml`, "utf8");
const GUARDED_CANCEL = "UPDATE exports SET status = 'cancelled' WHERE id = :id AND status IN ('queued', 'running')";

test("a message that overtakes one of another queue names both, and no order of one queue is offered", async () => {
  const { findings } = await reportOn(fixture("queues/two-ordered-queues.flawed").replaceAll("{ordered: true}", "{}"));

  expect(findings[0].message).toContain(
    'a later message on closed reaches "dim the sign" before "light the sign" has handled an earlier one on opened',
  );
  expect(findings.flatMap(({ fixes }) => fixes.map(({ title }) => title)).join()).not.toContain("in order");
});

test("a cancel without a guard and a worker that ignores it each get a finding, and a fix that is verified", async () => {
  const design = fixture("allowances/laps-ignore-the-cancel.flawed").replace(
    `${GUARDED_CANCEL}\n    require rows = 1`,
    `SELECT status FROM exports WHERE id = :id
    require status IN ('queued', 'running')
    UPDATE exports SET status = 'cancelled' WHERE id = :id`,
  );
  const { findings } = await reportOn(design);

  expect(findings.map(({ id, fixes }) => [id, fixes[0].verified])).toEqual([
    ["check-then-act:export:exports", true],
    ["conflicting-transition:post-exports-id-cancel:exports", true],
  ]);
  expect(findings[0].message).toMatch(/line \d+ does not check the status\. It still calls archive\.send/);
  expect(findings[1].message).toContain("one moves it to 'done', and the other then overwrites that");
});

test("a lost claim that was accepted as a partial write stays accepted", async () => {
  const accepted = "accepted:\n  - {finding: 'partial-write:export', reason: Parts are cheap.}\n";
  const report = await reportOn(fixture("allowances/laps-ignore-the-cancel.flawed") + accepted);

  expect([report.findings, report.warnings]).toEqual([[], []]);
  expect(report.accepted.map(({ id }) => id)).toEqual(["check-then-act:export:exports"]);
});

test("the answer about a subscriber of its own either dismisses its finding or makes it serious", async () => {
  const levels = async (key) => {
    const design = `${fixture("allowances/subscriber-of-a-free-request.sound")}answers: {'apart:list': ${key}}\n`;
    return (await flawsOn(design)).findings.map(({ severity }) => severity);
  };

  expect([await levels("A"), await levels("B")]).toEqual([[], ["high"]]);
});

test("a stale join is told by the column that changed", async () => {
  const { findings } = await flawsOn({
    schema: `CREATE TABLE halls (id int PRIMARY KEY, open boolean NOT NULL DEFAULT true, guests int NOT NULL DEFAULT 0);
      CREATE TABLE doors (id int PRIMARY KEY, hall int NOT NULL REFERENCES halls ON DELETE RESTRICT);`,
    operations: {
      enter: `SELECT d.hall FROM doors d JOIN halls h ON h.id = d.hall WHERE d.id = :door AND h.open
require rows = 1
UPDATE halls SET guests = guests + 1 WHERE id = :hall`,
      close: "UPDATE halls SET open = false WHERE id = :id AND guests = 0\nrequire rows = 1",
    },
  });

  expect(findings.map(({ message }) => message).join()).toContain("It sees open = true");
});
