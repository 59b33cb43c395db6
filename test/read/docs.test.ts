import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { audit } from "../../src/audit/audit.js";
import { LIMITS } from "../../src/read/limits.js";
import { read } from "./reading.js";

const FORMAT = readFileSync("docs/format.md", "utf8");
const EXAMPLES = [...FORMAT.matchAll(/^```yaml\n([\s\S]*?)^```/gm)].map(([, text]) => text);

function keysIn(schema) {
  if (typeof schema !== "object") return [];
  return [...Object.keys(schema.properties ?? {}), ...Object.values(schema).flatMap(keysIn)];
}

test.each(EXAMPLES)("example %# of the format is read in full", async (text) => {
  const design = await read(text);
  expect([audit(design).unread, design.warnings]).toEqual([[], []]);
});

test("the first example has the flaw that the page says it has", async () => {
  expect(audit(await read(EXAMPLES[0])).findings.map(({ rule }) => rule)).toContain("double-spend");
});

test("the page names every key of the schema", () => {
  const keys = keysIn(JSON.parse(readFileSync("schemas/design.schema.json", "utf8")));
  expect(keys.filter((key) => key !== "$schema" && !new RegExp(`\`\\{?${key}[\`:]`).test(FORMAT))).toEqual([]);
});

test("the page of limits gives each one's figure", () => {
  const page = readFileSync("docs/limits.md", "utf8");
  const { fileBytes, ...counts } = LIMITS;
  const figures = [`${fileBytes / 2 ** 20} MB`, ...Object.values(counts).map((limit) => limit.toLocaleString("en"))];
  expect(figures.filter((figure) => !page.includes(` ${figure}`))).toEqual([]);
});
