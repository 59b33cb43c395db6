import { describe, expect, it } from "vitest";
import { audit } from "../../src/audit/audit.js";
import { isAtLeast } from "../../src/model/design.js";
import { RULE_IDS } from "../../src/model/rules.js";
import { readDesign } from "../../src/read/index.js";
import { exampleOf } from "../../src/report/guide/entry.js";
import { GUIDE } from "../../src/report/guide/index.js";
import { manualPage, ruleLines } from "../../src/report/guide/pages.js";
import { PLAIN } from "../../src/report/text/style.js";

const auditExample = async (rule, side) => audit(await readDesign(exampleOf(GUIDE[rule], side), "example.yaml"));

describe.each(RULE_IDS)("%s", (rule) => {
  it("is found in its flawed example", async () => {
    const { findings } = await auditExample(rule, "flawed");
    expect(findings.map((finding) => finding.rule)).toContain(rule);
  });

  it("is gone from its mended example, which has nothing serious either", async () => {
    const { findings, verdict } = await auditExample(rule, "mended");
    const left = findings.filter((finding) => finding.rule === rule || isAtLeast(finding.severity, "high"));
    expect(left.map(({ id }) => id)).toEqual([]);
    expect(verdict).not.toBe("incomplete");
  });
});

it("explains every rule in 80 columns", () => {
  expect(RULE_IDS.flatMap((rule) => ruleLines(rule, PLAIN)).filter((line) => line.length > 80)).toEqual([]);
});

it("keeps docs/rules.md current", async () => {
  await expect(manualPage()).toMatchFileSnapshot("../../docs/rules.md");
});
