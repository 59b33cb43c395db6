import { expect, test } from "vitest";
import { changedSteps } from "../../src/analysis/changed-steps.js";
import { Machine } from "../../src/simulate/machine.js";
import { designOf } from "../checks/auditing.js";

const SCHEMA = "CREATE TABLE bins (id int PRIMARY KEY, units int NOT NULL); CREATE TABLE notes (bin int);";
const READ = "SELECT units FROM bins WHERE id = :id";
const CHECK = "require units > 0";
const TAKE = "UPDATE bins SET units = units - 1 WHERE id = :id";
const NOTE = "INSERT INTO notes (bin) VALUES (:id)";

test.each([
  ["nothing", [READ, CHECK, TAKE], [READ, CHECK, TAKE], [0, 0]],
  ["a further write", [READ, CHECK, TAKE], [READ, CHECK, TAKE, NOTE], [0, 1]],
  ["a guarded write", [TAKE, NOTE], [`${TAKE} AND units > 0`, "require rows = 1", NOTE], [1, 2]],
  ["a message that becomes a row", [TAKE, "publish taken(id = :id)"], [TAKE, NOTE], [1, 1]],
  ["a check that is dropped", [READ, CHECK, TAKE], [READ, TAKE], undefined],
  ["a read that a check uses", [READ, CHECK, TAKE], [`${READ} AND units < 9`, CHECK, TAKE], undefined],
  [
    "a write whose count is checked",
    [TAKE, "require rows = 1"],
    [`${TAKE} AND units > 0`, "require rows = 1"],
    undefined,
  ],
  ["a write before the check of a count", [TAKE, "require rows = 1"], [TAKE, NOTE, "require rows = 1"], undefined],
  ["a transaction", [TAKE, NOTE], ["BEGIN", TAKE, NOTE, "COMMIT"], undefined],
  ["a condition", [READ, TAKE], [READ, `if units > 0:\n  ${TAKE}`], undefined],
])("the steps that are changed by %s", async (_, before, after, counts) => {
  const operations = { before: before.join("\n"), after: after.join("\n") };
  const machine = new Machine(await designOf({ schema: SCHEMA, operations }));
  const changes = changedSteps(machine.program("before"), machine.program("after"));
  expect(changes && [changes.removed.length, changes.added.length]).toEqual(counts);
});
