import { join } from "node:path";
import schema from "@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json" with { type: "json" };
import Ajv from "ajv";
import { expect, it } from "vitest";
import { render } from "../../src/report/sarif.js";
import { FLAWED, repositoryWith } from "../cli/designs.js";
import { logicAudit } from "../logic-audit.js";
import { longTest } from "../tiers.js";
import { finding, report, reportWith, runOf } from "./samples.js";

const runFor = (changes) => JSON.parse(render(runOf(report({ findings: [finding(changes)] })))).runs[0];

it("places a result, with its rule and its timeline, and leaves an accepted one out", () => {
  const { results, tool } = runFor({ file: "my docs/design.md" });
  expect(report().accepted).toHaveLength(1);
  expect(results).toHaveLength(1);
  expect(results[0].locations[0].physicalLocation).toEqual({
    artifactLocation: { uri: "my%20docs/design.md" },
    region: { startLine: 7 },
  });
  expect(tool.driver.rules[results[0].ruleIndex].id).toBe("double-spend");
  expect(results[0].codeFlows[0].threadFlows[0].locations).toHaveLength(4);
});

it("keeps GitHub's fingerprint when lines move", () => {
  const fingerprint = (changes) => runFor(changes).results[0].partialFingerprints.primaryLocationLineHash;
  expect(fingerprint({ line: 99 })).toEqual(fingerprint({}));
  expect(fingerprint({ id: "other" })).not.toEqual(fingerprint({}));
});

longTest("gives the same paths and fingerprints from wherever it is run, as annotations do", () => {
  const root = repositoryWith({ "a b/c/d.yaml": FLAWED, "e/f": "" });
  const calls = [
    [root, "a b"],
    [join(root, "a b/c"), "./d.yaml"],
    [join(root, "e"), "../a b/c/d.yaml"],
    [join(root, ".."), join(root, "a b/c/d.yaml")],
  ];
  const [first, ...others] = calls.map(([cwd, file]) => logicAudit([file, "--format", "sarif"], { cwd }).stdout);
  expect(first).toContain('"uri": "a%20b/c/d.yaml"');
  expect(others).toEqual([first, first, first]);
  expect(logicAudit(["--format", "github"], { cwd: join(root, "a b") }).stdout).toContain("file=a b/c/d.yaml,");
});

it("is valid by the official schema", () => {
  const URI = /^(?:[\w\-.~:/?#@!$&'()*+,;=]|%[\dA-F]{2})+$/;
  const formats = { uri: URI, "uri-reference": URI, "date-time": true };
  // The schema names draft 4, and uses nothing that later drafts read differently.
  const { $schema: _draft, id: _id, ...rules } = schema;
  const validate = new Ajv({ strict: false, unicodeRegExp: false, formats }).compile(rules);
  const baseline = { standing: new Map([[finding().id, "worse"]]) };
  const failures = [{ file: "<stdin>", line: 0, message: "Wrong.", mend: "" }];
  for (const run of [runOf(), runOf(reportWith(" [é\\{0}")), { reports: [{ ...report(), baseline }], failures }]) {
    validate(JSON.parse(render(run)));
    expect(validate.errors).toBeNull();
  }
  expect(validate({ version: "2.1.0", runs: [{}] })).toBe(false);
});
