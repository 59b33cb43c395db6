import fc from "fast-check";
import { afterAll, expect } from "vitest";
import { init, killThreads } from "z3-solver";
import { gapOf, unknownOf } from "../../../src/explore/symbolic/linear.js";
import { solve } from "../../../src/explore/symbolic/solver.js";
import { longTest } from "../../tiers.js";

const SYSTEMS = Number(process.env.LOGIC_AUDIT_ORACLE_RUNS ?? 300);
const UNKNOWNS = 4;

const { Context, em } = await init();
const z3 = Context("oracle");
afterAll(() => killThreads(em));

const condition = fc.record({
  factors: fc.array(fc.constantFrom(0, 0, 0, 1, 1, -1, -1, 2, -3, 7, -500), {
    minLength: UNKNOWNS,
    maxLength: UNKNOWNS,
  }),
  constant: fc.oneof(fc.integer({ min: -12, max: 12 }), fc.integer({ min: -5000, max: 5000 })),
  is: fc.constantFrom("not negative", "not negative", "not negative", "zero"),
});

async function isSatisfiable(system) {
  const solver = new z3.Solver();
  const unknowns = Array.from({ length: UNKNOWNS }, (_, index) => z3.Int.const(`x${index}`));
  solver.add(...unknowns.flatMap((unknown) => [unknown.ge(0), unknown.le(2_000_000_000)]));
  for (const { factors, constant, is } of system) {
    const sum = factors.reduce((all, factor, index) => all.add(unknowns[index].mul(factor)), z3.Int.val(constant));
    solver.add(is === "zero" ? sum.eq(0) : sum.ge(0));
  }
  return (await solver.check()) === "sat";
}

longTest(`the solver agrees with Z3 on ${SYSTEMS} generated systems`, { timeout: SYSTEMS * 2000 }, async () => {
  const tally = { solved: 0, unsolvable: 0 };
  const wrong = [];
  for (const system of fc.sample(fc.array(condition, { minLength: 1, maxLength: 4 }), { numRuns: SYSTEMS, seed: 1 })) {
    const unknowns = Array.from({ length: UNKNOWNS }, () => unknownOf("stored", 2, 0));
    const conditions = system.map(({ factors, constant, is }) => {
      const terms = new Map(factors.flatMap((factor, index) => (factor ? [[unknowns[index], factor]] : [])));
      return { form: { constant, terms }, is };
    });
    const values = solve(conditions, [], new Map());
    if (values) expect(gapOf(conditions, values)).toBe(0);
    if ((values !== undefined) === (await isSatisfiable(system))) tally[values ? "solved" : "unsolvable"]++;
    else wrong.push(JSON.stringify(system));
  }
  if (process.env.LOGIC_AUDIT_ORACLE_RUNS) console.log(JSON.stringify({ ...tally, wrong }, null, 1));

  expect(wrong).toEqual([]);
  expect(Math.min(tally.solved, tally.unsolvable)).toBeGreaterThan(SYSTEMS / 10);
});
