import fc from "fast-check";
import { describe, expect } from "vitest";
import { Trial } from "../../src/explore/experiments/trial.js";
import { wholeView } from "../../src/explore/outcome/view.js";
import { Lab } from "../../src/explore/prepared-design.js";
import { Budget } from "../../src/explore/search/budget.js";
import { load } from "../../src/explore/start/data/data.js";
import { designOf } from "../checks/auditing.js";
import { testRuns } from "../tiers.js";

const SETTING = {
  schema: `CREATE TABLE jobs (id int PRIMARY KEY, status int NOT NULL, step int NOT NULL, until timestamp);
CREATE TABLE notes (id uuid PRIMARY KEY, job int NOT NULL);
CREATE TABLE tags (id uuid PRIMARY KEY, name int NOT NULL UNIQUE);`,
  externals: { tool: { effect: "write" }, charge: { effect: "payment", undo: "refund" }, refund: { effect: "write" } },
  resources: { gate: { in: "cache", ttl: "1m" } },
};
const START = { tables: { jobs: [1, 2].map((id) => ({ id, status: 0, step: 0 })) }, resources: {} };

const RAISE = "UPDATE jobs SET step = step * 2 + :id WHERE id = 1";
const inTransaction = (...lines) => ["BEGIN", ...lines, "COMMIT"].join("\n");
const phrase = fc.constantFrom(
  "UPDATE jobs SET status = 1, until = now() + interval '1 minute' WHERE id = :id AND status = 0",
  "UPDATE jobs SET status = status + 2 WHERE id = :id AND until > now()",
  "SELECT step AS seen FROM jobs WHERE id = 1",
  "SELECT count(*) AS seen FROM notes",
  "UPDATE jobs SET step = :seen + 1 WHERE id = 1",
  "call tool(:id) key :id",
  "call tool(:seen) key 1",
  "call tool(:id, :seen)",
  "call charge(1)",
  "call refund(1)",
  "lock gate[1]",
  inTransaction(RAISE, "call tool(:id) key :id"),
  inTransaction(RAISE, "INSERT INTO notes (id, job) VALUES (uuid(), :id)"),
  inTransaction("INSERT INTO notes (id, job) VALUES (uuid(), :id)", RAISE),
  inTransaction(RAISE, "INSERT INTO tags (id, name) VALUES (uuid(), 1)"),
  inTransaction("INSERT INTO tags (id, name) VALUES (uuid(), 1)", RAISE),
);
const steps = (maxLength, ...more) =>
  fc
    .array(more.length > 0 ? fc.oneof(phrase, phrase, fc.constantFrom(...more)) : phrase, { minLength: 1, maxLength })
    .map((body) => ["let seen = :id", ...body].join("\n"));
const request = steps(3, "publish due(id = :id)", "publish due(id = :seen)");

function searched(lab, calls, policy) {
  const trial = new Trial(lab, load(lab, START), { top: START }, calls);
  const seen = { outcomes: new Set(), moves: 0 };
  const endings = ({ actors }) => actors.map(({ attempt, phase }) => attempt.program.operation.name + phase.ending);
  const onWorld = ({ world }, isFinal) =>
    isFinal &&
    seen.outcomes.add([wholeView(lab.design, world).key, endings(world), world.fault, world.deadlocked].join());
  trial.explore(policy, { onWorld, onMove: () => seen.moves++ });
  fc.pre(trial.isComplete);
  return seen;
}

describe.each([
  ["nothing runs out", {}, {}],
  ["a hold can run out", { expiry: true }, {}],
  ["the queue keeps its order", {}, { ordered: true }],
])("where %s,", (_where, policy, due) => {
  testRuns(
    "calls, messages and new rows that join other steps lose no outcome",
    { quick: 15, all: 150 },
    async (runs) => {
      const total = { reduced: 0, whole: 0, races: 0 };
      const property = fc.asyncProperty(
        request,
        request,
        steps(2),
        fc.constantFrom(1, 2),
        async (first, second, work, id) => {
          // A hold runs out only while somebody is under way, and only the whole search splits a lone statement in two.
          const tail = policy.expiry ? "\nSELECT id AS other FROM jobs WHERE id = 2" : "";
          const operations = {
            first: first + tail,
            second: second + tail,
            work: { trigger: { queue: "due" }, steps: work + tail },
          };
          const lab = new Lab(
            await designOf({ ...SETTING, queues: { due }, operations }),
            new Budget({ maxStates: 2000 }),
          );
          const calls = [
            { operation: "first", params: { id: 1 } },
            { operation: "second", params: { id } },
          ];
          const whole = searched(lab, calls, { ...policy, overlap: 2, unreduced: true });
          const reduced = searched(lab, calls, { ...policy, overlap: 2 });
          expect(reduced.outcomes).toEqual(whole.outcomes);
          total.whole += whole.moves;
          total.reduced += reduced.moves;
          total.races += Number(whole.outcomes.size > 1);
        },
      );
      await fc.assert(property, { seed: 43, ...runs, endOnFailure: true, unbiased: true });
      expect(total.races).toBeGreaterThan(runs.numRuns / 5);
      expect(total.reduced).toBeLessThan(total.whole);
    },
  );
});
