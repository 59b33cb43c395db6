import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { audit } from "../../src/audit/audit.js";
import { loadDesign } from "../../src/read/index.js";
import { expectationsIn, isMet } from "./expectations.js";

const FOLDER = "test/fixtures/readings";

test.each(readdirSync(FOLDER).filter((file) => !file.includes(".reading.")))("%s", async (file) => {
  const expectations = expectationsIn(readFileSync(`${FOLDER}/${file}`, "utf8"));
  const report = audit(await loadDesign(`${FOLDER}/${file}`));
  expect(expectations).not.toEqual([]);
  expect(expectations.filter((expectation) => !isMet(expectation, report))).toEqual([]);
});
