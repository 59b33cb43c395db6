import fc from "fast-check";
import { expect, test } from "vitest";
import { examine } from "../../../src/audit/examine.js";
import { gapsOf } from "../../../src/checks/runs/coverage.js";
import { observe } from "../../../src/explore/behaviour.js";
import { Budget } from "../../../src/explore/search/budget.js";
import { designOf, isSerious } from "../../checks/auditing.js";
import { isFlawed } from "./brute-force.js";
import { designOfPool, pools } from "./pools.js";

const DESIGNS = Number(process.env.LOGIC_AUDIT_ORACLE_RUNS ?? 12);
const SEED = Number(process.env.LOGIC_AUDIT_ORACLE_SEED ?? 1);
const SMALL = { largest: 4, mostStates: 400 };
const DEEP = { largest: 2, mostStates: 1500 };
/** Tried where the audit finds a flaw that the small domain does not hold. */
const LARGE = { largest: 13, mostStates: 1500 };

async function verdictOn(pool) {
  const design = await designOf(designOfPool(pool));
  const behaviour = observe(design, new Budget());
  // The report says that it took such rows as given, and the model has none.
  if (behaviour.lab.madeUp.size > 0) return "incomplete";
  const flaws = examine({ design, behaviour }).checks.flatMap((check) => check.flaws);
  // Whether a number may go below zero is a guess, which the model does not make.
  if (flaws.some((flaw) => isSerious(flaw) && flaw.story && flaw.rule.id !== "negative-quantity")) return "flawed";
  return gapsOf(behaviour, ["race"]).length > 0 ? "incomplete" : "sound";
}

test(`the verdicts on ${DESIGNS} generated designs are those of a brute-force search`, {
  timeout: DESIGNS * 10_000,
}, async () => {
  const tally = { flawed: 0, sound: 0, incomplete: 0, "incomplete and flawed": 0 };
  const wrong = [];
  for (const pool of fc.sample(pools, { numRuns: DESIGNS, seed: SEED })) {
    const verdict = await verdictOn(pool);
    const hasFlaw = isFlawed(pool, SMALL) || isFlawed(pool, DEEP) || (verdict === "flawed" && isFlawed(pool, LARGE));
    if (verdict === "incomplete") tally[hasFlaw ? "incomplete and flawed" : verdict]++;
    else if (hasFlaw === (verdict === "flawed")) tally[verdict]++;
    else wrong.push({ is: hasFlaw ? "a false pass" : "a false alarm", design: JSON.stringify(designOfPool(pool)) });
  }
  if (process.env.LOGIC_AUDIT_ORACLE_RUNS) console.log(JSON.stringify({ ...tally, wrong }, null, 1));

  expect(wrong).toEqual([]);
  expect(Math.min(tally.flawed, tally.sound)).toBeGreaterThan(0);
});
