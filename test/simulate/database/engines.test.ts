import { expect, test } from "vitest";
import { createDatabase } from "../../../src/simulate/database/index.js";
import { NO_REQUEST } from "../../../src/simulate/database/table.js";
import { parseStatement } from "../../../src/sql/parse/index.js";
import { entitiesOf } from "./bench.js";

const SCHEMA = "CREATE TABLE t (id int PRIMARY KEY, n int NOT NULL, code int);";
const raise = (id, more = "") => `UPDATE t SET n = n + 1 WHERE id = ${id}${more}`;

/** Sends each line from the session that its letter names. Gives the answers, and at the end each row's `n`. */
function run(engine, lines, schema = "") {
  const database = createDatabase({ database: engine, entities: entitiesOf(SCHEMA + schema) });
  let state = database.load({ t: [1, 2].map((id) => ({ id, n: 0, code: id })) });
  const open = new Set();
  const answers = lines.map((line) => {
    const [session, text] = [(line.charCodeAt(0) - 65) * 2, line.slice(2)];
    const commit = () => {
      const result = database.commit(state, session);
      state = result.state;
      open.delete(session);
      return result.refusal?.reason;
    };
    if (text === "COMMIT") return commit() ?? "ok";
    state = database.begin(state, session, undefined, text !== "BEGIN");
    if (text === "BEGIN") return open.add(session) && "ok";
    const result = database.execute(state, session, database.prepare(parseStatement(text)), NO_REQUEST);
    state = result.state;
    if (result.status === "done" && !open.has(session)) commit();
    return result.answer?.count ?? result.refusal?.reason ?? "waits";
  });
  return [
    ...answers,
    state.committed
      .rows("t")
      .map(({ values }) => values.n)
      .join(),
  ].join(" ");
}

test.each([
  [
    "sqlite",
    "a reader is refused while another writes",
    ["A BEGIN", "A SELECT n FROM t", "B BEGIN", `B ${raise(1)}`, `A ${raise(2)}`],
    "ok 2 ok 1 deadlock 0,0",
  ],
  [
    "sqlite",
    "and after another has committed",
    ["A BEGIN", "A SELECT n FROM t", `B ${raise(1)}`, `A ${raise(2)}`],
    "ok 2 1 deadlock 1,0",
  ],
  [
    "sqlite",
    "but not after a write that changed nothing",
    ["A BEGIN", "A SELECT n FROM t", "B UPDATE t SET n = 0", `A ${raise(2)}`, "A COMMIT"],
    "ok 2 2 1 ok 0,1",
  ],
  [
    "sqlite",
    "one that has not read waits",
    ["A BEGIN", `A ${raise(1)}`, `B ${raise(2)}`, "A COMMIT", `B ${raise(2)}`],
    "ok 1 waits ok 1 1,1",
  ],
  [
    "mongodb",
    "a transaction never waits",
    ["A BEGIN", `A ${raise(1)}`, "B BEGIN", `B ${raise(1)}`],
    "ok 1 ok serialization 0,0",
  ],
  [
    "mongodb",
    "a single write waits, and starts again",
    ["A BEGIN", `A ${raise(1)}`, `B ${raise(1, " AND n = 0")}`, "A COMMIT", `B ${raise(1, " AND n = 0")}`],
    "ok 1 waits ok 0 1,0",
  ],
  [
    "mongodb",
    "an update that changes nothing takes no lock",
    ["A BEGIN", "A UPDATE t SET n = 0 WHERE id = 1", `B ${raise(1)}`, "A COMMIT"],
    "ok 1 1 ok 1,0",
  ],
  [
    "dynamodb",
    "a failed condition fails the transaction",
    ["A BEGIN", `A ${raise(1)}`, `A ${raise(2, " AND n > 0")}`, "A COMMIT"],
    "ok 1 0 check 0,0",
  ],
  [
    "dynamodb",
    "deleting nothing does not",
    ["A BEGIN", `A ${raise(1)}`, "A DELETE FROM t WHERE id = 3", "A COMMIT"],
    "ok 1 0 ok 1,0",
  ],
  ["dynamodb", "an item is written once", ["A BEGIN", `A ${raise(1)}`, `A ${raise("2 - 1")}`], "ok 1 data 0,0"],
  [
    "dynamodb",
    "transactions in opposite orders never deadlock",
    [
      "A BEGIN",
      "B BEGIN",
      `A ${raise(1)}`,
      `B ${raise(2)}`,
      `A ${raise(2)}`,
      "A COMMIT",
      `B ${raise(2)}`,
      `B ${raise(1)}`,
      "B COMMIT",
    ],
    "ok ok 1 waits 1 ok 1 1 ok 2,2",
  ],
])("on %s, %s", (engine, _, lines, answers) => {
  expect(run(engine, lines)).toBe(answers);
});

test.each([
  ["mongodb", "1 unique 0,0"],
  ["sqlite", "1 1 0,0"],
])("two NULLs in a unique index on %s", (engine, answers) => {
  const lines = [1, 2].map((id) => `A UPDATE t SET code = NULL WHERE id = ${id}`);
  expect(run(engine, lines, "CREATE UNIQUE INDEX i ON t (code);")).toBe(answers);
});

test("on MongoDB a key that another is deleting is still taken", () => {
  expect(run("mongodb", ["A BEGIN", "A DELETE FROM t WHERE id = 1", "B INSERT INTO t VALUES (1, 5, 5)"])).toBe(
    "ok 1 unique 0,0",
  );
});

test("a SQLite trigger does not set itself off, and can refuse", () => {
  const triggers = `CREATE TRIGGER a AFTER UPDATE ON t BEGIN UPDATE t SET n = n + 10 WHERE id = NEW.id; END;
    CREATE TRIGGER b BEFORE DELETE ON t WHEN OLD.n > 0 BEGIN SELECT RAISE(ABORT, 'in use'); END;`;
  expect(
    run("sqlite", [`A ${raise(1)}`, "A DELETE FROM t WHERE id = 1", "A DELETE FROM t WHERE id = 2"], triggers),
  ).toBe("1 check 1 11");
});
