import { describe, expect, it } from "vitest";
import { audit } from "../../src/audit/audit.js";
import { CATALOGUE } from "../../src/checks/rules.js";
import { isAtLeast } from "../../src/model/design.js";
import { readDesign } from "../../src/read/index.js";
import { exampleOf, ruleLines } from "../../src/report/guide.js";
import { PLAIN } from "../../src/report/text/style.js";
import { sampledEach } from "../tiers.js";
import { rulesPage } from "./rules-page.js";

sampledEach(
  describe,
  CATALOGUE,
  4,
)("$id", ({ id, guide }) => {
  const auditExample = async (side) => audit(await readDesign(exampleOf(guide, side), "example.yaml"));

  it("is found in its flawed example, with a fix", async () => {
    const { findings } = await auditExample("flawed");
    expect(findings.find(({ rule }) => rule === id)?.fixes.length).toBeGreaterThan(0);
  });

  it("is gone from its mended example, which has nothing serious either", async () => {
    const { findings, verdict } = await auditExample("mended");
    const left = findings.filter(({ rule, severity }) => rule === id || isAtLeast(severity, "high"));
    expect(left.map((finding) => finding.id)).toEqual([]);
    expect(verdict).not.toBe("incomplete");
  });
});

it("explains every rule in 80 columns", () => {
  expect(CATALOGUE.flatMap((rule) => ruleLines(rule, PLAIN)).filter((line) => line.length > 80)).toEqual([]);
});

it("keeps docs/rules.md current", async () => {
  await expect(rulesPage()).toMatchFileSnapshot("../../docs/rules.md");
});
