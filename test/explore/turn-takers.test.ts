/** Pairs that are spared because they can only take turns, held against racing them. */
import fc from "fast-check";
import { expect } from "vitest";
import { inspector } from "../../src/audit/inspection.js";
import { race } from "../../src/explore/experiments/races/race.js";
import * as turnTakers from "../../src/explore/experiments/races/turn-takers.js";
import { Trial } from "../../src/explore/experiments/trial.js";
import { Watch } from "../../src/explore/experiments/watch-declared-rules.js";
import { wholeView } from "../../src/explore/outcome/view.js";
import { Lab } from "../../src/explore/prepared-design.js";
import { Budget } from "../../src/explore/search/budget.js";
import { runsTakeTurns, takeTurns } from "../../src/explore/search/turn-taking.js";
import { load } from "../../src/explore/start/data/data.js";
import { designOf } from "../checks/auditing.js";
import { spyOnExport } from "../spying.js";
import { testRuns } from "../tiers.js";
import { anyPhrase, SCHEMA, START, transaction } from "./random-transactions.js";

const AIMS = [
  { a: 1, b: 2 },
  { a: 2, b: 1 },
  { a: 1, b: 1 },
];

function trialOf(lab, first, second, params) {
  const calls = [
    { operation: first.name, params: AIMS[0] },
    { operation: second.name, params },
  ];
  return new Trial(lab, load(lab, START), { top: START }, calls);
}

function shownBy(...pair) {
  const trial = trialOf(...pair);
  const watch = new Watch(trial);
  race(trial, watch, 2, () => {});
  // Orders that end alike count as one, so a request that fails in each may be taken to fail only in the race.
  return watch.anomalies.filter(({ kind, cause }) => cause === "race" && kind !== "loser").map(({ kind }) => kind);
}

testRuns("two runs that are said to take turns show nothing in a race", { quick: 1, all: 8 }, async (runs) => {
  const seen = { turns: 0, others: 0 };
  const crowd = fc.array(transaction(3, anyPhrase), { minLength: 24, maxLength: 24 });
  const property = fc.asyncProperty(crowd, async (all) => {
    const operations = Object.fromEntries(all.map((steps, at) => [`op ${at}`, steps]));
    const lab = new Lab(await designOf({ schema: SCHEMA, operations }), new Budget());
    for (const pair of lab.conflicts.pairs()) {
      const isSpared = runsTakeTurns(lab, ...pair) || takeTurns(lab, ...pair);
      seen[isSpared ? "turns" : "others"]++;
      const steps = pair.map(({ name }) => operations[name]).join("\n\n");
      for (const params of isSpared ? AIMS : [])
        expect(shownBy(lab, ...pair, params), steps + JSON.stringify(params)).toEqual([]);
    }
  });
  await fc.assert(property, { seed: 41, ...runs, endOnFailure: true, unbiased: true });
  expect(Math.min(seen.turns, seen.others)).toBeGreaterThan(20);
});

testRuns("strides lose no ending of transactions with any kind of row lock", { quick: 30, all: 400 }, async (runs) => {
  const endsOf = (trial, policy) => {
    const ends = new Set();
    const onWorld = ({ world }, isFinal) => {
      const answers = world.actors.map(({ attempt, phase, shown }) =>
        JSON.stringify([attempt.program.operation.name, phase, shown]),
      );
      if (isFinal) ends.add(wholeView(trial.lab.design, world).key + world.deadlocked + answers.sort());
    };
    trial.explore({ overlap: 2, ...policy }, { onWorld });
    return ends;
  };
  const steps = transaction(2, anyPhrase);
  const property = fc.asyncProperty(steps, steps, fc.boolean(), async (first, other, isTwin) => {
    const lab = new Lab(
      await designOf({ schema: SCHEMA, operations: { first, second: isTwin ? first : other } }),
      new Budget(),
    );
    for (const params of AIMS) {
      const trial = trialOf(lab, ...lab.design.operations, params);
      expect(endsOf(trial, {})).toEqual(endsOf(trial, { unreduced: true }));
    }
  });
  await fc.assert(property, { seed: 43, ...runs, endOnFailure: true, unbiased: true });
});

const HUB = `
  CREATE TABLE purses (id int PRIMARY KEY, cash int NOT NULL, active boolean NOT NULL);
  CREATE TABLE notes (id serial PRIMARY KEY, purse_id int NOT NULL REFERENCES purses ON DELETE RESTRICT);`;
const PAY = "UPDATE purses SET cash = cash - 2 WHERE id = :purse AND cash >= 2\nrequire rows = 1";
const onPurse = fc.oneof(
  {
    weight: 4,
    arbitrary: fc.constantFrom(
      PAY,
      `${PAY}\nINSERT INTO notes (purse_id) VALUES (:purse)`,
      "UPDATE purses SET cash = cash + 3 WHERE id = :purse",
      "SELECT active FROM purses WHERE id = :purse FOR SHARE\nrequire active = true",
    ),
  },
  fc.constantFrom(
    "SELECT cash FROM purses WHERE id = :purse\nUPDATE purses SET cash = :cash + 1 WHERE id = :purse",
    "SELECT cash FROM purses WHERE id = :purse FOR SHARE\nUPDATE purses SET cash = :cash + 1 WHERE id = :purse",
    "SELECT active FROM purses WHERE id = :purse\nrequire active = true",
  ),
);

/** A request that adds an order, and a poll or a consumer that finishes it. Each does something to the purse. */
function moduleOf([first, later, isQueued], name) {
  const finish = `UPDATE ${name} SET is_open = false WHERE id = :id AND is_open RETURNING purse_id AS purse\nrequire rows = 1`;
  const work = `BEGIN\n${finish}\n${later}\nCOMMIT`;
  const place = `BEGIN\n${first}\nINSERT INTO ${name} (purse_id, is_open) VALUES (:purse, true) RETURNING id\nCOMMIT`;
  const sweep = `for SELECT id FROM ${name} WHERE is_open ORDER BY id:\n${work.replace(/^/gm, "  ")}`;
  return {
    [`place ${name}`]: isQueued ? `${place}\npublish ${name}_placed(id = :id)` : place,
    [`finish ${name}`]: isQueued
      ? { trigger: { queue: `${name}_placed` }, steps: work }
      : { trigger: "poll", singleton: true, steps: sweep },
  };
}

testRuns("sparing the pairs and the polls that take turns loses no finding", { quick: 1, all: 8 }, async (runs) => {
  const seen = { spared: 0, findings: 0 };
  const module = fc.tuple(onPurse, onPurse, fc.boolean());
  const property = fc.asyncProperty(module, module, fc.boolean(), async (red, blue, isJudged) => {
    const tables = ["red", "blue"].map(
      (name) =>
        `CREATE TABLE ${name} (id serial PRIMARY KEY, purse_id int NOT NULL REFERENCES purses ON DELETE RESTRICT, is_open boolean NOT NULL);`,
    );
    const close = `BEGIN
      SELECT cash FROM purses WHERE id = :purse FOR UPDATE
      require NOT EXISTS (SELECT 1 FROM red WHERE purse_id = :purse AND is_open)
      UPDATE purses SET active = false WHERE id = :purse
      COMMIT`.replace(/^ +/gm, "");
    const never = "SELECT r.id FROM red r JOIN purses p ON p.id = r.purse_id WHERE r.is_open AND NOT p.active";
    const design = await designOf({
      schema: HUB + tables.join(""),
      operations: { ...moduleOf(red, "red"), ...moduleOf(blue, "blue"), close },
      invariants: isJudged ? { "a closed purse has no open order": never } : {},
    });
    const many = spyOnExport(turnTakers, "areMany");
    const [spared, whole] = [true, false].map((areMany) => {
      many.mockReturnValue(areMany);
      return inspector(new Budget(), 2)(design);
    });
    expect(spared.ids).toEqual(whole.ids);
    seen.spared += whole.behaviour.counts.races - spared.behaviour.counts.races;
    seen.findings += whole.flaws.length;
  });
  await fc.assert(property, { seed: 42, ...runs, endOnFailure: true, unbiased: true });
  expect(Math.min(seen.spared, seen.findings)).toBeGreaterThan(0);
});
