import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { folderWith, logicAudit } from "../logic-audit.js";

const EXAMPLE = "examples/incident/evidence.yaml";

it("prints every part of the report within 80 columns", () => {
  const { status, stdout } = logicAudit(["investigate", EXAMPLE]);
  expect(status).toBe(1);
  expect(stdout.match(/^.+(?= ─)/gm)).toEqual([
    "Inventory",
    "Comparison",
    "Invariants",
    "First divergence",
    "Replication lag",
    "Findings",
    "Missing evidence",
    "Escalate",
    "Recovery plan",
    "Tests and monitors",
    "Fixes by priority",
    "Questions",
  ]);
  expect(stdout).toContain("Verdict: unsafe. Findings: 5 confirmed.");
  expect(stdout.split("\n").filter((line) => line.length > 80)).toEqual([]);
});

it.each([
  [[], 0],
  [["--fail-on", "med"], 1],
  [["--strict"], 1],
  [["--format", "sarif"], 2],
])("exits on a med finding with %j as %i", (flags, status) => {
  const cwd = folderWith({ "e.yaml": "sources: {c: {role: cache}}\nobservations: [{entity: a, source: c, value: 1}]" });
  expect(logicAudit(["investigate", "e.yaml", ...flags], { cwd }).status).toBe(status);
});

it.each(["text", "markdown", "json"])("keeps the evidence's text as text in %s", (format) => {
  const event = JSON.stringify({ event_id: "<img src=x>\u001b[2J", entity: "a|b\u009b\n# x" });
  const cwd = folderWith({ "e.yaml": "events: log", log: `${event}\n${event}` });
  const { stdout } = logicAudit(["investigate", "e.yaml", "--format", format], { cwd });
  expect(stdout).toContain("duplicate-event");
  expect(stdout).not.toMatch(/[^\P{Cc}\n]|^# x/mu);
  if (format === "markdown") expect(stdout).not.toContain("<img");
});

it("writes a report to a file, but never over the evidence", () => {
  const log = '{"event_id":"e","entity":"a"}';
  const cwd = folderWith({ "e.yaml": "events: log", log });
  expect(logicAudit(["investigate", "e.yaml", "--output", "log"], { cwd }).status).toBe(2);
  expect(readFileSync(join(cwd, "log"), "utf8")).toBe(log);
  logicAudit(["investigate", "e.yaml", "--format", "json", "--output", "out.json"], { cwd });
  expect(JSON.parse(readFileSync(join(cwd, "out.json"), "utf8"))).toMatchObject({
    version: 1,
    verdict: "consistent",
    replicationLag: {},
  });
});
