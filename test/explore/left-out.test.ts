/** What is kept out of an experiment altogether, held against letting it in. */
import fc from "fast-check";
import { expect, test } from "vitest";
import * as pollCues from "../../src/analysis/access/poll-cues.js";
import { inspector } from "../../src/audit/inspection.js";
import { race } from "../../src/explore/experiments/races/race.js";
import { Trial } from "../../src/explore/experiments/trial.js";
import { Watch } from "../../src/explore/experiments/watch-declared-rules.js";
import { wholeView } from "../../src/explore/outcome/view.js";
import { Lab } from "../../src/explore/prepared-design.js";
import { Budget } from "../../src/explore/search/budget.js";
import { settle } from "../../src/explore/settle.js";
import { load } from "../../src/explore/start/data/data.js";
import { designOf, flawsOn } from "../checks/auditing.js";
import { spyOnExport } from "../spying.js";
import { testRuns } from "../tiers.js";
import { GIVEN, randomChain, sweep } from "./random-chains.js";
import { params, SCHEMA, START, transaction } from "./random-transactions.js";

const labOf = async (data) => new Lab(await designOf(data), new Budget({ maxStates: 3000 }));
const trialOf = (lab, start, calls) => new Trial(lab, load(lab, start), { top: start }, calls);

testRuns("two operations that are said not to meet show nothing in a race", { quick: 12, all: 200 }, async (runs) => {
  const setting = fc.record({
    database: fc.constantFrom("postgres", "mysql"),
    isolation: fc.constantFrom("read committed", "repeatable read", "serializable"),
  });
  const property = fc.asyncProperty(transaction(2), transaction(2), params, setting, async (one, other, own, more) => {
    const lab = await labOf({ ...more, schema: SCHEMA, operations: { one, other } });
    fc.pre(lab.conflicts.pairs().every(([a, b]) => a === b));
    const calls = [
      { operation: "one", params: { a: 1, b: 2 } },
      { operation: "other", params: own },
    ];
    const trial = trialOf(lab, START, calls);
    const watch = new Watch(trial);
    race(trial, watch, 2, () => {});
    expect(watch.anomalies.filter(({ cause }) => cause === "race").map(({ kind }) => kind)).toEqual([]);
  });
  await fc.assert(property, { seed: 51, ...runs, endOnFailure: true, unbiased: true });
});

testRuns("a world that has settled before settles as it would anew", { quick: 4, all: 60 }, async (runs) => {
  const property = fc.asyncProperty(randomChain, sweep, async (data, poll) => {
    const lab = await labOf({ ...data, operations: { ...data.operations, poll } });
    const calls = [1, 2].map((id) => ({ operation: "place", params: { id } }));
    const trial = trialOf(lab, { tables: GIVEN, resources: {} }, calls);
    const outcome = ({ world }) => wholeView(lab.design, world).key;
    const onWorld = (trail) =>
      expect(outcome(trial.settled(trail))).toBe(outcome(settle(lab.machine, trail, trial.polls)));
    trial.explore({ overlap: 1 }, { onWorld });
  });
  await fc.assert(property, { seed: 52, ...runs, endOnFailure: true });
});

const CHARGE = "UPDATE wallets SET credit = credit - 2 WHERE id = :wallet AND credit >= 2";
const mark = (state) => `UPDATE dues SET state = '${state}' WHERE id = :id`;
const collector = fc
  .tuple(
    fc.constantFrom("state = 'due'", "state <> 'paid'", "state IN ('due', 'short')"),
    fc.constantFrom(
      `${CHARGE}\nif rows = 1:\n  ${mark("paid")}\nelse:\n  ${mark("short")}`,
      `${CHARGE}\nif rows = 1:\n  ${mark("paid")}`,
      `${CHARGE}\nDELETE FROM dues WHERE id = :id`,
      `SELECT credit FROM wallets WHERE id = :wallet\nUPDATE wallets SET credit = :credit - 2 WHERE id = :wallet\n${mark("paid")}`,
    ),
    fc.boolean(),
  )
  .map(([wanted, work, isWrapped]) => {
    const body = isWrapped ? `BEGIN\n${work}\nCOMMIT` : work;
    const steps = `for SELECT id, wallet FROM dues WHERE ${wanted}:\n${body.replace(/^/gm, "  ")}`;
    return { trigger: "poll", singleton: true, steps };
  });
const walletWrite = fc.constantFrom(
  "UPDATE wallets SET credit = credit + 3 WHERE id = :id",
  "UPDATE wallets SET credit = 0 WHERE id = :id",
  "SELECT credit FROM wallets WHERE id = :id\nUPDATE wallets SET credit = :credit + 3 WHERE id = :id",
);
const promises = fc.constantFrom(
  {},
  {
    "what can be paid is paid": {
      when: "settled",
      never: "SELECT d.id FROM dues d JOIN wallets w ON w.id = d.wallet WHERE d.state <> 'paid' AND w.credit >= 2",
    },
  },
);

testRuns("a poll that only its query gives work loses no finding", { quick: 4, all: 60 }, async (runs) => {
  const { tablesInPassing } = pollCues;
  const passing = spyOnExport(pollCues, "tablesInPassing");
  const property = fc.asyncProperty(collector, walletWrite, promises, async (collect, change, invariants) => {
    const design = await designOf({
      schema: `CREATE TABLE wallets (id int PRIMARY KEY, credit int NOT NULL DEFAULT 0);
        CREATE TABLE dues (id int PRIMARY KEY, wallet int NOT NULL REFERENCES wallets ON DELETE RESTRICT, state text NOT NULL DEFAULT 'due');`,
      invariants,
      operations: { bill: "INSERT INTO dues (id, wallet) VALUES (:id, :wallet)", change, collect },
    });
    const idsWith = (tables) => {
      passing.mockImplementation(tables);
      return inspector(new Budget(), 2)(design).ids;
    };
    expect(idsWith(tablesInPassing)).toEqual(idsWith(() => []));
  });
  await fc.assert(property, { seed: 53, ...runs, endOnFailure: true, unbiased: true });
});

test("a settled rule is judged after the poll that mends it, also where the request gives that poll no work", async () => {
  const { findings } = await flawsOn({
    schema: `CREATE TABLE wallets (id int PRIMARY KEY, open boolean NOT NULL DEFAULT true);
      CREATE TABLE dues (id int PRIMARY KEY, wallet int NOT NULL REFERENCES wallets ON DELETE RESTRICT);`,
    invariants: {
      "closed wallets owe nothing": {
        when: "settled",
        never: "SELECT d.id FROM dues d JOIN wallets w ON w.id = d.wallet WHERE NOT w.open",
      },
    },
    operations: {
      bill: "INSERT INTO dues (id, wallet) VALUES (:id, :wallet)",
      close: "UPDATE wallets SET open = false WHERE id = :id",
      collect: { trigger: "poll", singleton: true, steps: "DELETE FROM dues" },
    },
  });
  expect(findings.map(({ id }) => id)).toEqual([]);
});
