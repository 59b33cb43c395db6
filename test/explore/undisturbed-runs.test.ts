import fc from "fast-check";
import { expect, test } from "vitest";
import { Trial } from "../../src/explore/experiments/trial.js";
import { wholeView } from "../../src/explore/outcome/view.js";
import { Lab } from "../../src/explore/prepared-design.js";
import { Budget } from "../../src/explore/search/budget.js";
import { load } from "../../src/explore/start/data/data.js";
import { designOf } from "../checks/auditing.js";

const SETTING = {
  schema: "CREATE TABLE jobs (id int PRIMARY KEY, status int NOT NULL, step int NOT NULL, until timestamp);",
  externals: { tool: { effect: "write" }, mail: { effect: "notification" } },
  resources: { marks: { in: "cache", ttl: "1m" }, gate: { in: "cache", ttl: "1m" } },
};
const START = { tables: { jobs: [1, 2].map((id) => ({ id, status: 0, step: 0 })) }, resources: {} };

const phrase = fc.constantFrom(
  "UPDATE jobs SET status = 1, until = now() + interval '1 minute' WHERE id = :id AND status = 0",
  "UPDATE jobs SET status = status + 2 WHERE id = :id AND until > now()",
  "UPDATE jobs SET status = 0, until = NULL WHERE until < now()",
  "UPDATE jobs SET step = step * 2 + :id WHERE id = :id",
  "UPDATE jobs SET step = :seen + 1 WHERE id = 1",
  "BEGIN\nUPDATE jobs SET step = step + 1 WHERE id = :id\nUPDATE jobs SET status = 5 WHERE id = 3 - :id\nCOMMIT",
  "SELECT sum(status) AS seen FROM jobs",
  "SELECT step AS seen FROM jobs WHERE id = 1",
  "call tool(:id, :seen) key :id",
  "call tool(:id, :seen) key 1",
  "call mail(:seen)",
  "set marks[1] = :id if absent\nlet seen = rows",
  "get mark = marks[1]\nlet seen = COALESCE(mark, 7)",
  "lock gate[1]",
);
const steps = (maxLength) =>
  fc
    .array(phrase, { minLength: 1, maxLength })
    .map((body) => ["let seen = :id", ...body, "call mail(:id, :seen)"].join("\n"));

function searched(lab, calls, policy) {
  const trial = new Trial(lab, load(lab, START), { top: START }, calls);
  const seen = { outcomes: new Set(), moves: 0 };
  const onWorld = ({ world }, isFinal) =>
    isFinal && seen.outcomes.add(`${wholeView(lab.design, world).key} ${world.fault} ${world.deadlocked}`);
  trial.explore(policy, { onWorld, onMove: () => seen.moves++ });
  fc.pre(trial.isComplete);
  return seen;
}

test.each([
  ["a hold can run out", { expiry: true }, "publish due(id = :id)", {}],
  ["a message is delayed", {}, "publish due(id = :id) after 1m", {}],
  ["a queue drops repeats", {}, "publish due(id = 1)", { unique_by: "id" }],
])("actors that run ahead lose no outcome where %s", async (_, policy, publish, due) => {
  const total = { reduced: 0, whole: 0, races: 0 };
  const property = fc.asyncProperty(steps(3), steps(2), steps(1), fc.constantFrom(1, 2), async (a, b, work, id) => {
    const operations = { first: a, second: `${publish}\n${b}`, work: { trigger: { queue: "due" }, steps: work } };
    const lab = new Lab(await designOf({ ...SETTING, queues: { due }, operations }), new Budget({ maxStates: 3000 }));
    const calls = [
      { operation: "first", params: { id: 1 } },
      { operation: "second", params: { id } },
    ];
    const whole = searched(lab, calls, { ...policy, overlap: 2, unreduced: true });
    const reduced = searched(lab, calls, { ...policy, overlap: 2, runsAhead: true });
    expect(reduced.outcomes).toEqual(whole.outcomes);
    total.whole += whole.moves;
    total.reduced += reduced.moves;
    total.races += Number(whole.outcomes.size > 1);
  });
  await fc.assert(property, { seed: 41, numRuns: 25, endOnFailure: true });
  expect(total.races).toBeGreaterThan(5);
  expect(total.reduced).toBeLessThan(total.whole);
});
