import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { audit } from "../../src/audit/audit.js";
import { ordersOf } from "../../src/cli/resolve/flags.js";
import { isAtLeast } from "../../src/model/design.js";
import { openManuscript, rewrite } from "../../src/write/rewrite/index.js";

const FOLDER = "test/fixtures/designs";
const files = readdirSync(FOLDER, { recursive: true })
  .filter((file) => file.includes(".flawed."))
  .sort();
const audits = new Map();

async function audited(file) {
  if (!audits.has(file)) {
    const manuscript = await openManuscript(join(FOLDER, file));
    audits.set(file, { manuscript, report: audit(manuscript.design) });
  }
  return audits.get(file);
}

const hasVerifiedFix = ({ fixes }) => fixes.some(({ verified }) => verified);

describe.each(files)("%s", (file) => {
  it("has a fix with code for each finding, and a verified one where the design expects it", async () => {
    const { findings } = (await audited(file)).report;
    for (const { fixes } of findings) expect(fixes[0]?.code).toMatch(/\S/);
    for (const [, rules] of readFileSync(join(FOLDER, file), "utf8").matchAll(/expect: (\S+).* with fix/g)) {
      expect(findings.filter(({ rule }) => rules.split("|").includes(rule)).some(hasVerifiedFix), rules).toBe(true);
    }
  });

  it("loses each finding whose first verified fix is written into it", async () => {
    const { manuscript, report } = await audited(file);
    for (const { id } of report.findings.filter(hasVerifiedFix)) {
      const [order] = ordersOf({ fix: [id] });
      const { design } = await rewrite(manuscript, order.decide(report));
      expect(audit(design).findings.map((finding) => finding.id)).not.toContain(id);
    }
  });
});

it("offers a verified fix for nine in ten of the designs with a serious finding", async () => {
  const serious = [];
  for (const file of files) {
    const findings = (await audited(file)).report.findings.filter(({ severity }) => isAtLeast(severity, "high"));
    if (findings.length) serious.push(findings);
  }
  expect(serious.filter((findings) => findings.some(hasVerifiedFix)).length / serious.length).toBeGreaterThan(0.9);
});
