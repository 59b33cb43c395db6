import { readdirSync, readFileSync } from "node:fs";
import { extname, join } from "node:path";
import { expect, test } from "vitest";
import { audit } from "../../src/audit/audit.js";
import { ordersOf } from "../../src/cli/resolve/flags.js";
import { rewrite } from "../../src/write/rewrite/index.js";
import { isSerious } from "../checks/auditing.js";
import { hasVerifiedFix, survivorsOfFixes } from "../fixes/resolving.js";
import { longTest, sampledEach } from "../tiers.js";
import { designFilesOf } from "../write/rewriting.js";
import { expectationsIn, isMet } from "./expectations.js";

const FOLDER = "test/fixtures/designs";
const OPENING_COMMENTS = /^(?:(?:# .*|<!--.*-->)\n)+/;

const FILES = readdirSync(FOLDER, { recursive: true })
  .filter((file) => /\.(yaml|md)$/.test(file))
  .sort();
/** Of each folder a like share, without the designs that take seconds. */
const isQuick = (file) => FILES.indexOf(file) % 10 === 0 && !/saga|relay-follows-cursor/.test(file);

const FLAWED = FILES.filter((file) => file.includes(".flawed."));
const audits = new Map();

/** Each design is audited once, for all the tests below. */
async function audited(file) {
  if (!audits.has(file)) {
    const text = readFileSync(join(FOLDER, file), "utf8");
    // Neither the file's name nor its opening comments may give the answer away.
    const bare = text.replace(OPENING_COMMENTS, (comments) => comments.replace(/./g, ""));
    const designFiles = await designFilesOf(`design${extname(file)}`, bare);
    audits.set(file, { text, designFiles, report: audit(designFiles.design) });
  }
  return audits.get(file);
}

/** A fix changes guessed steps only once their author has confirmed them. */
async function withGuessesConfirmed({ designFiles, report }) {
  const guess = report.questions.find(({ id }) => id.startsWith("reading:"));
  if (!guess) return { designFiles, report };
  const [order] = ordersOf({ answer: [`${guess.id}=A`] });
  const confirmed = await rewrite(designFiles, order.decide(report));
  return withGuessesConfirmed({ designFiles: confirmed, report: audit(confirmed.design) });
}

sampledEach(
  test,
  FILES,
  isQuick,
)("%s", async (file) => {
  const { text, report } = await audited(file);
  const expectations = expectationsIn(text);

  expect(expectations).not.toEqual([]);
  const found = report.findings.map(({ severity, id }) => `${severity} ${id}`).join(", ");
  const unmet = expectations.filter((expectation) => !isMet(expectation, report));
  expect(unmet, `found: ${found}`).toEqual([]);
  expect(report.verdict).not.toBe("nothing-to-audit");
  expect(report.findings.filter(({ line, fixes }) => line < 1 || !fixes[0]?.code.trim())).toEqual([]);
  if (file.endsWith(".yaml")) expect([...report.unread, ...report.checks.flatMap(({ gaps }) => gaps)]).toEqual([]);
});

sampledEach(
  test,
  FLAWED,
  isQuick,
)("%s loses each finding whose first verified fix is written into it", async (file) => {
  const { designFiles, report } = await withGuessesConfirmed(await audited(file));
  expect(await survivorsOfFixes(designFiles, report)).toEqual([]);
});

longTest("nine in ten of the designs with a serious finding have a verified fix", async () => {
  const serious = [];
  for (const file of FLAWED) {
    const findings = (await audited(file)).report.findings.filter(isSerious);
    if (findings.length) serious.push(findings);
  }
  expect(serious.filter((findings) => findings.some(hasVerifiedFix)).length / serious.length).toBeGreaterThan(0.9);
});
