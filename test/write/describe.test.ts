import { describe, expect, it } from "vitest";
import { applyEdit } from "../../src/model/edit.js";
import { readDesign } from "../../src/read/index.js";
import { describeEdit } from "../../src/write/describe.js";
import { inEntity, lines, newSteps } from "./rewriting.js";

const CHECKS = Array.from({ length: 6 }, (_, index) => `require :p${index} > 0`);
const WRITE = "UPDATE t SET n = n - 1 WHERE id = :id";
const design = await readDesign(
  JSON.stringify({
    entities: { t: { fields: { id: "int primary key", n: "int" } } },
    resources: { recent: { in: "memory" } },
    operations: { take: [...CHECKS, WRITE] },
  }),
  "d.json",
);
const described = (editOf) => describeEdit(design, editOf(design)).split("\n");

describe("describeEdit", () => {
  it("shows a new step after the one that it follows", () => {
    expect(described(newSteps("take", lines(...CHECKS, WRITE, "require rows = 1")))).toEqual([
      WRITE,
      "require rows = 1",
    ]);
  });

  it("leaves out the middle of what a transaction wraps", () => {
    expect(described(newSteps("take", lines("BEGIN", ...CHECKS, WRITE, "COMMIT")))).toEqual([
      "BEGIN",
      CHECKS[0],
      "...",
      WRITE,
      "COMMIT",
    ]);
  });

  it("shows a changed catch with its try and its body", () => {
    const steps = (clause) => lines("try:", `  ${WRITE}`, clause, "  reject");
    const before = applyEdit(design, newSteps("take", steps("catch:"))(design));
    expect(`${describeEdit(before, newSteps("take", steps("catch refused:"))(before))}\n`).toBe(
      steps("catch refused:"),
    );
  });

  it("gives DDL for a table and YAML for a setting", () => {
    const key = inEntity("t", ({ keys, span }) => ({ keys: [...keys, { kind: "unique", span, columns: ["n"] }] }));
    expect(described(() => ({ ...key(design), resources: [{ ...design.resources[0], ttl: 60_000 }] }))).toEqual([
      "ALTER TABLE t ADD UNIQUE (n);",
      "resources:",
      "  recent:",
      "    ttl: 1m",
    ]);
  });

  it("fits 76 columns", () => {
    const long = `${WRITE} AND ${CHECKS.map((check) => check.slice(8)).join(" AND ")} AND n > 0`;
    const code = described(newSteps("take", lines(...CHECKS, long)));
    expect(code.map((line) => line.trim()).join(" ")).toBe(long);
    expect(Math.max(...code.map((line) => line.length))).toBeLessThanOrEqual(76);
  });
});
