import { readdirSync, readFileSync } from "node:fs";
import { extname, join } from "node:path";
import { expect, test } from "vitest";
import { audit } from "../../src/audit/audit.js";
import { readDesign } from "../../src/read/index.js";
import { isSerious } from "../checks/auditing.js";

const FOLDER = "test/fixtures/designs";
const EXPECTATION = /^(?:#|<!--) expect: (.+?)(?: -->)?$/gm;
const OPENING_COMMENTS = /^(?:(?:# .*|<!--.*-->)\n)+/;

/** An expectation is `clean`, `question`, `verdict V`, `not RULES` or `RULES [at LEVEL] [as CONFIDENCE] [with fix]`. */
function isMet(expectation, { findings, questions, verdict }) {
  const [first, second] = expectation.split(" ");
  const ofRules = (rules) => findings.filter(({ rule }) => rules.split("|").includes(rule));
  if (first === "clean") return !findings.some(isSerious);
  if (first === "question") return questions.length > 0;
  if (first === "verdict") return verdict === second;
  if (first === "not") return ofRules(second).length === 0;
  const allows = (word, value) => (expectation.match(` ${word} (\\w+)`)?.[1] ?? value) === value;
  return ofRules(first).some(
    ({ severity, confidence, fixes }) =>
      allows("at", severity) &&
      allows("as", confidence) &&
      (!expectation.endsWith(" with fix") || fixes.some(({ verified }) => verified)),
  );
}

const FILES = readdirSync(FOLDER, { recursive: true }).filter((file) => /\.(yaml|md)$/.test(file));

test.each(FILES)("%s", async (file) => {
  const text = readFileSync(join(FOLDER, file), "utf8");
  const expectations = [...text.matchAll(EXPECTATION)].map(([, expectation]) => expectation);
  // Neither the file's name nor its opening comments may give the answer away.
  const bare = text.replace(OPENING_COMMENTS, (comments) => comments.replace(/./g, ""));
  const report = audit(await readDesign(bare, `design${extname(file)}`));

  expect(expectations).not.toEqual([]);
  const found = report.findings.map(({ severity, id }) => `${severity} ${id}`).join(", ");
  const unmet = expectations.filter((expectation) => !isMet(expectation, report));
  expect(unmet, `found: ${found}`).toEqual([]);
  expect(report.verdict).not.toBe("nothing-to-audit");
  expect(report.findings.filter(({ line, fixes }) => line < 1 || fixes.length === 0)).toEqual([]);
  if (file.endsWith(".yaml")) expect([...report.unread, ...report.checks.flatMap(({ gaps }) => gaps)]).toEqual([]);
});
