import fc from "fast-check";
import { expect } from "vitest";
import { examine } from "../../../src/audit/examine.js";
import { gapsOf } from "../../../src/checks/runs/coverage.js";
import { observe } from "../../../src/explore/behaviour.js";
import { observationsOf } from "../../../src/explore/for-rules.js";
import { Budget } from "../../../src/explore/search/budget.js";
import { designOf, isSerious } from "../../checks/auditing.js";
import { longTest } from "../../tiers.js";
import { search } from "./brute-force.js";
import { designOfPool, pools } from "./pools.js";

const DESIGNS = Number(process.env.LOGIC_AUDIT_ORACLE_RUNS ?? 12);
const SEED = Number(process.env.LOGIC_AUDIT_ORACLE_SEED ?? 1);
const SMALL = { largest: 4, mostStates: 300 };
const DEEP = { largest: 2, mostStates: 600 };
/** Tried where the audit finds a flaw that the small domain does not hold. */
const LARGE = { largest: 13, mostStates: 1500 };

async function verdictOn(pool) {
  const design = await designOf(designOfPool(pool));
  const behaviour = observe(design, new Budget());
  const flaws = examine({ design, behaviour }).checks.flatMap((check) => check.flaws);
  // Whether a number may go below zero is a guess, which the model does not make.
  const isFlawed = flaws.some((flaw) => isSerious(flaw) && flaw.story && flaw.rule.id !== "negative-quantity");
  return {
    isFlawed,
    isComplete: gapsOf(observationsOf(behaviour), ["race"]).length === 0,
    hasFirstRows: behaviour.lab.madeUp.size > 0,
  };
}

function compared(pool, { isFlawed, isComplete, hasFirstRows }) {
  const searches = [];
  for (const domain of isFlawed ? [SMALL, DEEP, LARGE] : [SMALL, DEEP]) {
    searches.push(search(pool, domain, hasFirstRows));
    if (!searches.at(-1).isFlawed) continue;
    if (isFlawed) return "flawed";
    return isComplete ? "false pass" : "incomplete, with a flaw";
  }
  if (isFlawed) return "false alarm";
  if (isComplete) return "sound";
  return searches.some(({ isAllReached }) => isAllReached) ? "incomplete, though reachable" : "incomplete, rightly";
}

longTest(
  `the verdicts on ${DESIGNS} generated designs are those of a brute-force search`,
  {
    timeout: DESIGNS * 10_000,
  },
  async () => {
    const tally = {};
    const wrong = [];
    for (const pool of fc.sample(pools, { numRuns: DESIGNS, seed: SEED })) {
      const result = compared(pool, await verdictOn(pool));
      tally[result] = (tally[result] ?? 0) + 1;
      if (result.startsWith("false")) wrong.push({ result, design: JSON.stringify(designOfPool(pool)) });
    }
    if (process.env.LOGIC_AUDIT_ORACLE_RUNS) console.log(JSON.stringify({ ...tally, wrong }, null, 1));

    expect(wrong).toEqual([]);
    expect(Math.min(tally.flawed, tally.sound)).toBeGreaterThan(0);
  },
);
