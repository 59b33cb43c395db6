import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { folderWith, logicAudit } from "../logic-audit.js";
import { longTest, sampledEach } from "../tiers.js";
import { FLAWED, repositoryWith } from "./designs.js";

const TABLE = "CREATE TABLE coupons (id int PRIMARY KEY, remaining int NOT NULL);";
const TAKE = "UPDATE coupons SET remaining = remaining - 1 WHERE id = :id";
const RACY = ["SELECT remaining FROM coupons WHERE id = :id", "require remaining > 0", TAKE];
const design = (steps, rest = {}) => JSON.stringify({ schema: TABLE, operations: { use: steps }, ...rest });
const UNSIMULATED = design(["SELECT mystery(remaining) FROM coupons WHERE id = :id"]);
const run = (input, ...args) => logicAudit(["-", ...args], { input, cwd: folderWith() });

describe("exit status 3", () => {
  sampledEach(
    it,
    [
      ["a budget", design(RACY), ["--max-states", "1"], "cut short"],
      ["the time limit", design(RACY), ["--timeout", "0.000001"], "cut short"],
      ["a step that is not simulated", UNSIMULATED, [], "not simulated"],
      [
        "an invariant that is not",
        design(["SELECT id FROM coupons"], { invariants: { a: "SELECT mystery(id) FROM coupons" } }),
        [],
        "not simulated",
      ],
      ["steps that never ran", design(["require 1 = 2", TAKE]), [], "no run got through"],
    ],
    2,
  )("is given for %s", (_, input, args, cause) => {
    expect(run(input, ...args)).toMatchObject({ status: 3, stderr: expect.stringContaining(cause) });
    expect(run(input, ...args, "--fail-on", "never")).toMatchObject({ status: 0, stderr: "" });
  });

  longTest("gives way to a finding and to wrong input, and to no baseline", () => {
    const cwd = repositoryWith({ "a.json": UNSIMULATED, "b.yaml": FLAWED });
    const status = (...args) => logicAudit(["a.json", ...args], { cwd }).status;
    expect([status("b.yaml"), status("none.md"), status("--strict"), status("--baseline", "main")]).toEqual([
      1, 2, 1, 3,
    ]);
  });

  it("comes with no claim that a finding is gone", () => {
    const cwd = repositoryWith({ "d.json": design(RACY) });
    for (const budget of ["1000", "1"]) logicAudit(["--log", "log.jsonl", "--max-states", budget], { cwd });
    const entries = readFileSync(join(cwd, "log.jsonl"), "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    expect(entries).toMatchObject([{ verdict: "unsafe" }, { verdict: "incomplete", gone: [] }]);
  });

  it("is not given for a reading that nobody has confirmed", () => {
    const never = "SELECT mystery(id) FROM coupons";
    const reading = {
      schema: TABLE,
      operations: { use: { lines: "1-3", steps: never } },
      invariants: { a: { lines: 3, never } },
    };
    const cwd = folderWith({
      "d.md": "# Coupons\n\nPeople use them.\n",
      "d.reading.yaml": JSON.stringify(reading, null, 1),
    });
    expect(logicAudit(["d.md"], { cwd })).toMatchObject({ status: 0, stdout: expect.stringContaining("incomplete") });
  });

  it("is not given for prose", () => {
    const steps =
      "1. Read the coupon\n2. Check that remaining > 0\n3. Zorble the stored coupon\n4. Decrement remaining";
    const page = `# Coupons\n\n\`\`\`sql\n${TABLE}\n\`\`\`\n\n## POST /coupons/:id/use\n\n${steps}\n`;
    expect(run(page, "--max-states", "1")).toMatchObject({
      status: 0,
      stdout: expect.stringContaining("Verdict: incomplete"),
    });
  });

  longTest("is given by explore and by the test plan too", () => {
    const scenarios = {
      two: { given: { coupons: [{ id: 1, remaining: 1 }] }, requests: [{ use: { id: 1 } }, { use: { id: 1 } }] },
    };
    const entities = { jobs: { lifecycle: { initial: "new", terminal: ["done"], transitions: ["new -> done"] } } };
    const cwd = folderWith({ "d.json": design(RACY, { scenarios, entities }) });
    for (const args of [["explore"], ["export", "--to", "tests"]]) {
      expect(logicAudit([...args, "d.json", "--max-states", "1"], { cwd }).status).toBe(3);
    }
  });
});
