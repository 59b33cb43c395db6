import fc from "fast-check";
import { expect, test } from "vitest";
import { inspector } from "../../src/audit/inspection.js";
import { Lab } from "../../src/explore/prepared-design.js";
import * as rowsApart from "../../src/explore/rows-apart.js";
import { Budget } from "../../src/explore/search/budget.js";
import { takeTurns } from "../../src/explore/search/turn-taking.js";
import { designOf } from "../checks/auditing.js";
import { spyOnExport } from "../spying.js";
import { testRuns } from "../tiers.js";
import { jobDesign } from "./random-jobs.js";

const SCHEMA = `
  CREATE TABLE teams (id int PRIMARY KEY, latest bigint REFERENCES jobs);
  CREATE TABLE jobs (id bigserial PRIMARY KEY, name text, status text NOT NULL);`;
const UUIDS = { schema: SCHEMA.replace(/bigserial|bigint/g, "uuid"), externals: { "bank.batch": { effect: "none" } } };
const BEGIN = "INSERT INTO jobs (status) VALUES ('new') RETURNING id\npublish due(job = :id)";
const STOP = "UPDATE jobs SET status = 'stopped' WHERE id = :job";
const poll = (query) => ({ trigger: "poll", steps: `for ${query}:\n  UPDATE jobs SET status = 'old' WHERE id = :id` });

test.each([
  ["a rival that names its row", {}, true],
  ["a poll that takes each row by itself", { rival: poll("SELECT id FROM jobs WHERE status = 'new'") }, true],
  ["the same request", { rival: BEGIN }, true],
  ["a rival that counts the rows", { rival: `SELECT count(*) AS n FROM jobs\nrequire n < 3\n${STOP}` }, false],
  ["a rival that can read the new key", { rival: `SELECT latest AS job FROM teams WHERE id = :team\n${STOP}` }, false],
  ["a request that is given a key", { begin: `${BEGIN}\npublish due(job = :other)` }, false],
  [
    "a new uuid for a key",
    { begin: "let job = uuid()\nINSERT INTO jobs (id, status) VALUES (:job, 'new')" },
    true,
    UUIDS,
  ],
  [
    "a key that an external gives",
    { begin: "call job = bank.batch()\nINSERT INTO jobs (id, status) VALUES (:job, 'new')" },
    false,
    UUIDS,
  ],
  [
    "the date for a key",
    { begin: "INSERT INTO jobs (status) VALUES ('new')" },
    false,
    { schema: SCHEMA.replace("bigserial", "date DEFAULT CURRENT_DATE").replace("bigint", "date") },
  ],
  [
    "a poll that sweeps twice",
    {
      rival: {
        trigger: "poll",
        steps: "SELECT id FROM jobs WHERE status = 'new'\nUPDATE jobs SET status = 'old' WHERE status = 'new'",
      },
    },
    false,
  ],
  [
    "a poll that passes their order on",
    { rival: { trigger: "poll", steps: "for SELECT name FROM jobs ORDER BY id:\n  set cursor = :name" } },
    false,
  ],
  ["a key that the client chooses", { begin: "INSERT INTO jobs (id, status) VALUES (:id, 'new')" }, false],
  [
    "a poll with a cursor",
    {
      rival: {
        trigger: "poll",
        steps: "get last = cursor\nfor SELECT id FROM jobs WHERE id > :last:\n  set cursor = :id",
      },
    },
    false,
  ],
  ["a second unique key", { rival: BEGIN }, false, { schema: SCHEMA.replace("name text", "name text UNIQUE") }],
  ["a queue that keeps its order", {}, false, { queues: { due: { ordered: true } } }],
  ["an engine that locks gaps", {}, false, { database: "mysql" }],
  ["serializable", {}, false, { isolation: "serializable" }],
])("whether new rows stay apart with %s", async (_, own, isApart, more = {}) => {
  const work = { trigger: { queue: "due" }, steps: "UPDATE jobs SET status = 'done' WHERE id = :job" };
  const operations = { begin: BEGIN, rival: STOP, work, ...own };
  const resources = { cursor: { in: "cache" } };
  const lab = new Lab(await designOf({ schema: SCHEMA, resources, operations, ...more }), new Budget());
  const [begin, rival] = lab.design.operations;
  expect(rowsApart.tablesApart(lab, begin, rival)).toEqual(isApart ? ["jobs"] : []);
});

testRuns("work on a new row that only takes turns hides no finding", { quick: 2, all: 12 }, async (runs) => {
  const spent = { apart: 0, whole: 0, findings: 0 };
  const property = fc.asyncProperty(jobDesign, async (data) => {
    const design = await designOf(data);
    const lab = new Lab(design, new Budget());
    const [submit] = design.operations;
    const isSpared = (rival) => takeTurns(lab, submit, rival, rowsApart.tablesApart(lab, submit, rival));
    fc.pre(!design.invariants.some(({ when }) => when === "always") && design.operations.some(isSpared));
    const inspect = (side) => {
      const budget = new Budget();
      const { ids } = inspector(budget, 2)(design);
      spent[side] += budget.states;
      return ids;
    };
    const planned = inspect("apart");
    const spy = spyOnExport(rowsApart, "tablesApart").mockReturnValue([]);
    const whole = inspect("whole");
    spy.mockReset();
    expect(planned).toEqual(whole);
    spent.findings += whole.size;
  });
  await fc.assert(property, { seed: 41, ...runs, endOnFailure: true, unbiased: true });
  expect(spent.apart).toBeLessThan(spent.whole);
  expect(spent.findings).toBeGreaterThan(0);
});
