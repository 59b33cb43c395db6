import { readFileSync } from "node:fs";
import Ajv from "ajv";
import { expect, it } from "vitest";
import { compare } from "../../src/report/baseline.js";
import { render } from "../../src/report/json/index.js";
import { report, reportWith, runOf } from "./samples.js";

// The published schema allows fields that later releases add. Here it is closed, so it must name every field.
const closed = JSON.parse(readFileSync("schemas/report.schema.json", "utf8"), (_, value) =>
  value?.properties && value.required ? { ...value, additionalProperties: false } : value,
);
const validate = new Ajv().compile(closed);

it("follows its schema, and holds nothing internal", () => {
  const compared = { ...report(), baseline: compare(report(), undefined, "main") };
  const failures = [{ file: "bad.yaml", line: 1, message: "wrong", mend: "Mend it." }];
  const output = render({ reports: [report(), compared], failures });
  validate(JSON.parse(output));
  expect(validate.errors).toBeNull();
  expect(output).not.toContain("internal");
});

it("escapes control characters, and keeps their value", () => {
  const output = render(runOf(reportWith("\x1b\u009b\u202e")));
  expect(output).not.toMatch(/[^\P{Cc}\n]|\u202e/u);
  expect(JSON.parse(output).designs[0].title).toBe("Coupons\x1b\u009b\u202e");
});
