import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { audit } from "../../src/audit/audit.js";
import { TEMPLATES } from "../../src/cli/templates.js";
import { loadDesign, readDesign } from "../../src/read/index.js";
import { folderWith, logicAudit } from "../logic-audit.js";
import { sampledEach } from "../tiers.js";

describe("templates", () => {
  sampledEach(
    it,
    ["blank", "order-flow", "payment", "job-queue", "cached-read-model"],
    2,
  )("%s is sound as it stands", async (name) => {
    const { verdict, findings, questions, unread, warnings } = audit(
      await loadDesign(`templates/${TEMPLATES.get(name).source}`),
    );
    const said = [...findings, ...questions].map(({ id }) => id);
    expect({ verdict, said, unread, warnings }).toEqual({ verdict: "pass", said: [], unread: [], warnings: [] });
  });

  it("give an assistant a sample that passes, in a file that is itself no design", async () => {
    const text = readFileSync("templates/skill.md", "utf8");
    const [, sample] = /<<'END'\n(.*?)^END$/ms.exec(text);
    expect(audit(await readDesign(sample, "sample.yaml")).verdict).toBe("pass");
    expect(audit(await readDesign(text, "instructions.md")).verdict).toBe("nothing-to-audit");
  });
});

describe("init", () => {
  sampledEach(
    it,
    [...TEMPLATES],
    3,
  )("writes %s from any folder", (name, { source, target }) => {
    const cwd = folderWith();
    expect(logicAudit(["init", name], { cwd }).status).toBe(0);
    expect(readFileSync(join(cwd, target), "utf8")).toBe(readFileSync(`templates/${source}`, "utf8"));
  });

  it("overwrites no file, and writes through no link", () => {
    const cwd = folderWith({ "design.md": "mine" });
    symlinkSync("elsewhere.md", join(cwd, "payment.md"));
    expect(logicAudit(["init"], { cwd })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("design.md exists"),
    });
    expect(logicAudit(["init", "payment"], { cwd }).status).toBe(2);
    expect(readFileSync(join(cwd, "design.md"), "utf8")).toBe("mine");
  });

  it("suggests the nearest template", () => {
    expect(logicAudit(["init", "paymnt"], { cwd: folderWith() }).stderr).toContain("Did you mean `payment`?");
  });
});

describe("explain", () => {
  it("takes a finding's id", () => {
    expect(logicAudit(["explain", "zombie-state:orders:status:held"], { cwd: folderWith() }).stdout).toMatch(
      /^zombie-state\n.*Flawed\n.*Mended\n/s,
    );
  });

  it("suggests the nearest rule", () => {
    expect(logicAudit(["explain", "deadlok"])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("`deadlock`"),
    });
  });
});

describe("export", () => {
  const FILE = "test/fixtures/designs/markdown/subscription-tables.flawed.md";

  it("gives YAML with the same findings", async () => {
    const idsIn = (design) =>
      audit(design)
        .findings.map(({ id }) => id)
        .sort();
    const { stdout } = logicAudit(["export", FILE, "--to", "yaml"]);
    expect(idsIn(await readDesign(stdout, "exported.yaml"))).toEqual(idsIn(await loadDesign(FILE)));
  });

  it("never writes over the design, and says when there is nothing to export", () => {
    const cwd = folderWith({ "a.yaml": "entities: {t: {fields: {id: int}}}", "b.md": "# Hello" });
    expect(logicAudit(["export", "a.yaml", "--to", "yaml", "--output", "a.yaml"], { cwd }).status).toBe(2);
    expect(logicAudit(["export", "a.yaml", "--to", "xstate"], { cwd }).stderr).toContain("has no lifecycle to export");
    expect(logicAudit(["export", "b.md", "--to", "yaml"], { cwd }).stderr).toContain("has no design to export");
  });
});
