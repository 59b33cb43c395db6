import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { race } from "../../src/explore/experiments/races/race.js";
import { Trial } from "../../src/explore/experiments/trial.js";
import { Watch } from "../../src/explore/experiments/watch-declared-rules.js";
import { eventsOf } from "../../src/explore/observed/trail.js";
import { wholeView } from "../../src/explore/outcome/view.js";
import { Lab } from "../../src/explore/prepared-design.js";
import { Budget } from "../../src/explore/search/budget.js";
import { stridesOf } from "../../src/explore/search/merged-steps.js";
import { traitsOf } from "../../src/explore/search/program-traits.js";
import * as turnTaking from "../../src/explore/search/turn-taking.js";
import { load } from "../../src/explore/start/data/data.js";
import { MemoisedModel } from "../../src/simulate/database/memoised-model.js";
import { Model } from "../../src/simulate/database/model.js";
import { Table } from "../../src/simulate/database/table.js";
import { designOf } from "../checks/auditing.js";
import { longTest, sampledEach, testRuns } from "../tiers.js";
import { params, SCHEMA, START, transaction } from "./random-transactions.js";

const labOf = async (operations, more = {}) =>
  new Lab(await designOf({ schema: SCHEMA, operations, ...more }), new Budget());
const trialOf = (lab, calls) => new Trial(lab, load(lab, START), { top: START }, calls);
const callsOf = (...all) => all.map((each, seat) => ({ operation: seat % 2 ? "second" : "first", params: each }));

function outcomesOf(trial, policy) {
  const outcomes = new Set();
  const onWorld = (trail, isFinal) => {
    const { actors, deadlocked } = trail.world;
    const answers = actors.map(({ attempt, phase, shown }) =>
      JSON.stringify([attempt.program.operation.name, attempt.params, phase, shown]),
    );
    if (isFinal)
      outcomes.add(wholeView(trial.lab.design, trial.settled(trail).world).key + deadlocked + answers.sort());
  };
  trial.explore(policy, { onWorld });
  return [...outcomes].sort();
}

/** Every pair of some random operations, on the same rows and on crossed ones. */
async function pairsOf(count, length, seed) {
  const sampled = fc.sample(transaction(length), { seed, numRuns: count, unbiased: true });
  const lab = await labOf(Object.fromEntries(sampled.map((steps, at) => [`op ${at}`, steps])));
  const { operations } = lab.design;
  return operations.flatMap((first, at) =>
    operations.slice(at).flatMap((second) =>
      [
        { a: 1, b: 2 },
        { a: 2, b: 1 },
      ].map((own) => ({
        lab,
        pair: [first, second],
        steps: `${sampled[at]}\n\n${sampled[operations.indexOf(second)]}`,
        calls: [
          { operation: first.name, params: { a: 1, b: 2 } },
          { operation: second.name, params: own },
        ],
      })),
    ),
  );
}

sampledEach(
  test,
  [
    [2, 28, 4],
    [3, 8, 2],
  ],
  ([requests]) => requests === 3,
)("strides lose no outcome and no deadlock: %i requests", async (requests, count, length) => {
  const seen = { strides: 0, deadlocks: 0 };
  for (const { lab, calls, steps } of await pairsOf(count, length, 21)) {
    const trial = trialOf(lab, [...calls, calls[0]].slice(0, requests));
    const whole = outcomesOf(trial, { overlap: requests, unreduced: true });
    expect(outcomesOf(trial, { overlap: requests }), steps).toEqual(whole);
    expect(outcomesOf(trial, { overlap: requests, runsAhead: true }), steps).toEqual(whole);
    const programs = trial.scope.operations.map(lab.machine.programOf);
    const hasStrides = stridesOf(lab.machine, programs, traitsOf(lab.machine, programs), requests) !== undefined;
    seen.strides += Number(hasStrides && whole.length > 1);
    seen.deadlocks += Number(whole.some((outcome) => outcome.includes('true["')));
  }
  expect(seen.strides).toBeGreaterThan(count / 2);
  if (requests === 2) expect(seen.deadlocks).toBeGreaterThan(2);
});

testRuns("a poll that waits while it would find nothing loses no outcome", { quick: 10, all: 40 }, async (runs) => {
  const sweep = fc.constantFrom("cash = 0", "cash = 2", "cash > 2").map((wanted) => ({
    trigger: "poll",
    steps: `for SELECT id, cash FROM tills WHERE ${wanted}:\n  UPDATE bins SET units = :cash + 7 WHERE id = :id\n  UPDATE tills SET cash = 1 WHERE id = :id`,
  }));
  const spent = { eager: 0, patient: 0 };
  const property = fc.asyncProperty(transaction(2), transaction(2), params, sweep, async (first, second, own, poll) => {
    const lab = await labOf({ first, second, poll });
    const trial = trialOf(lab, [...callsOf({ a: 1, b: 2 }, own), { operation: "poll", params: {} }]);
    const whole = outcomesOf(trial, { overlap: 2, unreduced: true });
    const before = lab.budget.states;
    expect(outcomesOf(trial, { overlap: 2, unreduced: true, defersIdlePolls: true })).toEqual(whole);
    spent.eager += before;
    spent.patient += lab.budget.states - before;
  });
  await fc.assert(property, { seed: 22, ...runs, endOnFailure: true });
  expect(spent.patient).toBeLessThan(spent.eager * 0.8);
});

longTest("two operations that are said to take turns show nothing in a race", async () => {
  const seen = { turns: 0, flawed: 0 };
  for (const { lab, pair, calls, steps } of await pairsOf(30, 3, 23)) {
    const trial = trialOf(lab, calls);
    const watch = new Watch(trial);
    race(trial, watch, 2, () => {});
    const takesTurns = turnTaking.takeTurns(lab, ...pair);
    if (takesTurns)
      expect(
        watch.anomalies.map(({ kind }) => kind),
        steps,
      ).toEqual([]);
    seen.turns += Number(takesTurns && lab.conflicts.collide(...pair));
    seen.flawed += Number(watch.anomalies.length > 0);
  }
  expect(seen.turns).toBeGreaterThan(20);
  expect(seen.flawed).toBeGreaterThan(5);
});

test("a lone insert takes turns with a transaction only where no race of the two differs from their turns", async () => {
  const inserts = ["", " ON CONFLICT DO NOTHING", " ON CONFLICT (id) DO UPDATE SET units = bins.units * 2"].map(
    (conflict) => `INSERT INTO bins (id, units) VALUES (:a, 4)${conflict}`,
  );
  const looks = ["", " FOR UPDATE"].map((lock) => `SELECT units FROM bins WHERE id = :a${lock}`);
  const checks = ["pass", "require rows = 1", "require units >= 1", "require coalesce(units, 1) >= 1"];
  const write = "UPDATE bins SET units = coalesce(:units, 7) + 1 WHERE id = :a";
  const rivals = looks.flatMap((look) => checks.map((check) => ["BEGIN", look, check, write, "COMMIT"].join("\n")));
  const seen = { turns: 0, races: 0 };
  for (const [first, second] of inserts.flatMap((insert) => rivals.map((rival) => [insert, rival]))) {
    const lab = await labOf({ first, second });
    const differs = [1, 3].some((a) => {
      const outcomes = (overlap) => outcomesOf(trialOf(lab, callsOf({ a }, { a })), { overlap, unreduced: true });
      return outcomes(2).join() !== outcomes(1).join();
    });
    const takesTurns = turnTaking.takeTurns(lab, ...lab.design.operations);
    expect(takesTurns && differs, `${first}\n\n${second}`).toBe(false);
    seen.turns += Number(takesTurns);
    seen.races += Number(differs);
  }
  expect(seen.turns).toBe(6);
  expect(seen.races).toBeGreaterThan(6);
});

testRuns("naming tokens for their makers loses no outcome", { quick: 6, all: 25 }, async (runs) => {
  const schema = "CREATE TABLE jobs (id uuid PRIMARY KEY, owner text, tries int NOT NULL DEFAULT 0);";
  const submit = fc.constantFrom(
    "INSERT INTO jobs (id) VALUES (uuid()) RETURNING id\npublish due(job = :id)",
    "let job = uuid()\npublish due(job = :job)\nINSERT INTO jobs (id) VALUES (:job)",
  );
  const work = fc.shuffledSubarray(
    [
      "UPDATE jobs SET owner = :me WHERE id = :job",
      "UPDATE jobs SET owner = :message_id WHERE owner IS NULL",
      "UPDATE jobs SET tries = tries + 1 WHERE owner = :me",
      "SELECT tries FROM jobs LIMIT 1\nUPDATE jobs SET tries = COALESCE(:tries, 0) + 2 WHERE id = :job",
      "SELECT id FROM jobs ORDER BY id LIMIT 1\nUPDATE jobs SET tries = tries * 3 + 1 WHERE id = :id",
    ],
    { minLength: 1, maxLength: 2 },
  );
  const spent = { all: 0, distinct: 0 };
  const property = fc.asyncProperty(submit, submit, work, async (first, second, steps) => {
    const worker = { trigger: { queue: "due" }, steps: ["let me = uuid()", ...steps].join("\n") };
    const lab = await labOf({ first, second, worker }, { schema });
    const start = { tables: {}, resources: {} };
    const [all, distinct] = ["all", "distinct"].map((overlaps) => {
      const trial = Object.assign(new Trial(lab, load(lab, start), { top: start }, callsOf({}, {})), { overlaps });
      const before = lab.budget.states;
      const outcomes = outcomesOf(trial, { overlap: 2 });
      spent[overlaps] += lab.budget.states - before;
      return outcomes;
    });
    expect(distinct).toEqual(all);
  });
  await fc.assert(property, { seed: 26, ...runs, endOnFailure: true });
  expect(spent.distinct).toBeLessThan(spent.all * 0.8);
});

testRuns(
  "a database that remembers gives every move that one without a memory does",
  { quick: 6, all: 40 },
  async (runs) => {
    const told = (event) => [
      event.kind,
      event.by?.seat,
      event.answer?.rows,
      event.answer?.changes,
      event.changes,
      event.detail,
    ];
    const runsOf = async (operations, more, calls) => {
      const runs = [];
      const onWorld = (trail, isFinal) => isFinal && runs.push(JSON.stringify(eventsOf(trail).map(told)));
      trialOf(await labOf(operations, more), calls).explore({ overlap: 2, unreduced: true }, { onWorld });
      return runs;
    };
    const setting = fc.record({
      database: fc.constantFrom("postgres", "mysql"),
      isolation: fc.constantFrom("read committed", "repeatable read", "serializable"),
    });
    const property = fc.asyncProperty(
      transaction(3),
      transaction(3),
      params,
      setting,
      async (first, second, own, more) => {
        const given = [{ first, second }, more, callsOf({ a: 1, b: 2 }, own)];
        const remembering = await runsOf(...given);
        const spies = ["load", "begin", "execute", "commit", "rollback", "query", "sharedKey", "linkKey"].map(
          (method) => vi.spyOn(MemoisedModel.prototype, method).mockImplementation(Model.prototype[method]),
        );
        spies.push(vi.spyOn(Table.prototype, "isPlainKey").mockReturnValue(false));
        const plain = await runsOf(...given).finally(() => spies.map((spy) => spy.mockRestore()));
        expect(remembering).toEqual(plain);
      },
    );
    await fc.assert(property, { seed: 25, ...runs, endOnFailure: true });
  },
);
