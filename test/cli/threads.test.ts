import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { folderWith, logicAudit } from "../logic-audit.js";
import { longTest } from "../tiers.js";
import { FLAWED } from "./designs.js";

const SLOW = readFileSync("test/fixtures/designs/ghost-state/half-fix-saga-forgets-restock.flawed.yaml", "utf8");

longTest("a folder's report is the same on one thread and on several", () => {
  const cwd = folderWith({
    "a.yaml": SLOW,
    "b.yaml": readFileSync("examples/wallet.yaml", "utf8"),
    "c.md": readFileSync("examples/coupons.md", "utf8"),
    "d.yaml": `${FLAWED}operatons: {}\n`,
    "e.yaml": FLAWED,
  });
  const [one, several] = ["1", "3"].map((threads) => {
    const { status, stdout, stderr } = logicAudit(["--format", "json"], {
      cwd,
      env: { LOGIC_AUDIT_THREADS: threads },
    });
    return { status, stdout, stderr };
  });
  expect(JSON.parse(one.stdout).designs).toHaveLength(4);
  expect(several).toEqual(one);
});

longTest("one design's report is the same with a thread that works ahead", () => {
  const cwd = folderWith({ "a.yaml": SLOW });
  const [alone, helped] = ["1", "2"].map(
    (threads) => logicAudit(["a.yaml", "--format", "json"], { cwd, env: { LOGIC_AUDIT_THREADS: threads } }).stdout,
  );
  expect(JSON.parse(alone).designs[0].findings).not.toEqual([]);
  expect(helped).toEqual(alone);
});

test("a number of threads that is none is refused", () => {
  const cwd = folderWith({ "a.yaml": FLAWED, "b.yaml": FLAWED });
  const { status, stderr } = logicAudit([], { cwd, env: { LOGIC_AUDIT_THREADS: "many" } });
  expect([status, stderr]).toEqual([2, expect.stringContaining("LOGIC_AUDIT_THREADS is many")]);
});
