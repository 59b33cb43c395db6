import { describe, expect, test } from "vitest";
import { complete } from "../../src/read/complete/index.js";
import { parametersOf } from "../../src/read/complete/steps/parameters.js";
import { ddlDraft } from "../../src/read/ddl.js";
import { merge } from "../../src/read/merge/index.js";
import { parseSteps } from "../../src/read/steps/index.js";
import { errorsIn, read, stepsOf, withoutSpans } from "./reading.js";

const ORDERS = `schema: CREATE TABLE orders (id int PRIMARY KEY, status text DEFAULT 'OPEN', total int)
entities:
  Order: {lifecycle: {initial: open, terminal: [paid], transitions: [open -> held, any -> paid]}}
`;
const doing = (...steps) => `operations:\n  op: |\n${steps.map((step) => `    ${step}\n`).join("")}`;

test("every name is spelled as its declaration is", async () => {
  const design = await read(`${ORDERS}resources: {seen: {in: cache}}
queues: {done: {ordered_by: order_id}}
externals: {cards.charge: {effect: payment}}
${doing(
  "select O.STATUS, Total from ORDERS o where O.ID = :Key",
  "require STATUS in ('Open', 'HELD')",
  "with W as (select ID from Orders) select w.Id from w",
  "set SEEN[:KEY] = TOTAL",
  "call CARDS.Charge(:key)",
  "publish DONE(ORDER_ID = :key, next = 'PAID')",
)}  finish:
    trigger: {queue: Done}
    steps: update orders set STATUS = :NEXT where id = :Order_Id
scenarios:
  one: {given: {ORDERS: [{ID: 1, Status: HELD}], Seen: {1: 2}}, requests: [{OP: {KEY: 1}}]}`);
  expect(stepsOf(design)).toEqual([
    "SELECT o.status, total FROM orders o WHERE o.id = :Key",
    "require status IN ('open', 'held')",
    "WITH W AS (SELECT id FROM orders) SELECT W.id FROM W",
    "set seen[:Key] = total",
    "call cards.charge(:Key)",
    "publish done(order_id = :Key, next = 'paid')",
  ]);
  expect(stepsOf(design, 1)).toEqual(["UPDATE orders SET status = :next WHERE id = :order_id"]);
  expect(design.entities[0].columns[1].default.value).toBe("open");
  expect(withoutSpans(design.scenarios[0])).toEqual({
    name: "one",
    given: { tables: { orders: [{ id: 1, status: "held" }] }, resources: { seen: [{ key: [1], value: 2 }] } },
    requests: [{ operation: "op", params: { Key: 1 } }],
  });
});

test("`any` stands for each state that is not terminal", async () => {
  const { transitions } = (await read(ORDERS)).entities[0].lifecycles[0];
  expect(transitions.filter(({ fromAny }) => fromAny).map(({ from }) => from)).toEqual(["open", "held"]);
});

test("what is not declared is inferred from its use, and said", async () => {
  const design = await read(
    doing(
      "SELECT balance FROM users WHERE id = :user AND active AND deleted_at IS NULL",
      "require balance > 0",
      "INSERT INTO visits (user_id, day, at) VALUES (:user, 'mon', now()) ON CONFLICT (user_id, day) DO NOTHING",
      "INSERT IGNORE INTO inbox (message, at) VALUES (:m, now())",
      "call mail.send(:user)",
      "publish visited()",
    ),
  );
  const [users, visits] = design.entities;
  const kinds = ({ columns }) => Object.fromEntries(columns.map(({ name, kind }) => [name, kind]));
  expect(kinds(users)).toEqual({ balance: "integer", id: "unknown", active: "boolean", deleted_at: "time" });
  expect(kinds(visits)).toEqual({ user_id: "unknown", day: "text", at: "time" });
  expect(users.softDelete).toBe("deleted_at");
  expect(withoutSpans(visits.references)).toEqual([
    {
      parent: "users",
      columns: ["user_id"],
      parentColumns: ["id"],
      onDelete: "unstated",
      enforced: false,
      inferred: true,
    },
  ]);
  expect(design.assumptions.map(({ text }) => text)).toEqual([
    "The table users is inferred from its use: it has balance, id, active, deleted_at, and (id) is unique.",
    "The table visits is inferred from its use: it has user_id, day, at, and (user_id, day) is unique.",
    "The table inbox is inferred from its use: it has message, at, and (message) is unique.",
    "The design names no database: PostgreSQL is assumed.",
    "The queue visited is not declared: it delivers at least once, in any order.",
    "The external mail.send is not declared: a call to it makes a change that is hard to take back.",
  ]);
});

test("an insert with no column list gets its table's, or is unread", async () => {
  const design = await read(ORDERS + doing("INSERT INTO orders VALUES (1, 'HELD')", "INSERT INTO logs VALUES (1)"));
  expect(stepsOf(design)[0]).toBe("INSERT INTO orders (id, status) VALUES (1, 'held')");
  expect(design.operations[0].steps[1]).toMatchObject({ kind: "unread", text: "INSERT INTO logs VALUES (1)" });
});

test("parameters are the names that nothing has bound on the way to their use", async () => {
  const steps = [
    "SELECT * FROM orders WHERE id = :id",
    "if :total > :limit:",
    "  let fee = 1",
    "else:",
    "  let x = :fee",
  ];
  const design = await read(ORDERS + doing(...steps, "let y = :x + :status + rows"));
  expect(parametersOf(design.operations[0], design)).toEqual(["id", "limit", "fee"]);
});

test("a bare name after `SELECT *` is a column of the inferred table", async () => {
  const design = await read(doing("SELECT * FROM shows WHERE id = :id", "let one = 1", "require seats >= ONE"));
  expect(design.entities[0].columns.map(({ name }) => name)).toEqual(["id", "seats"]);
});

test("a name that an unread step may have bound is no error", async () => {
  const design = await read(doing("SELECT rank() OVER (ORDER BY n) AS place FROM t", "require place = 1"));
  expect(design.operations[0].steps.map(({ kind }) => kind)).toEqual(["unread", "unread"]);
});

test.each([
  [["BEGIN", "if :a:", "  return", "COMMIT"], /^8: `return` ends the request inside/],
  [["BEGIN", "if :a:", "  COMMIT"], /^6: The request can end with this transaction still open/],
  [["SELECT x.id FROM orders o"], /`x.id` names a table that/],
  [["INSERT INTO orders (id) VALUES (id)"], /Write `:id` for a variable/],
  [["INSERT INTO orders VALUES (1, 'a', 2, 3)"], /gives 4 values/],
  [["SELECT totl FROM (SELECT total FROM orders) t"], /Did you mean `total`/],
])("%j is an error", async (steps, expected) => {
  expect(await errorsIn(ORDERS + doing(...steps))).toEqual([expect.stringMatching(expected)]);
});

test.each([
  [["try:", "  BEGIN", "  COMMIT", "catch:", "  return"]],
  [["BEGIN", "if :a:", "  reject", "COMMIT"]],
  [["if :a:", "  BEGIN", "if :a:", "  COMMIT"]],
])("%j ends outside its transaction", async (steps) => {
  expect(stepsOf(await read(doing(...steps)))).toHaveLength(steps.length);
});

describe("a suspected operation", () => {
  const spanAt = (start, end) => ({ file: "a.md", line: 1, start, end });
  function completed(...lines) {
    const text = lines.join("\n");
    const operation = {
      name: "op",
      span: spanAt(0, 0),
      confidence: "suspected",
      steps: parseSteps(text, spanAt).steps,
    };
    const schema = ddlDraft("CREATE TABLE notes (id uuid PRIMARY KEY, body text NOT NULL, tag text)", spanAt);
    const origin = { file: "a.md", included: [], declared: [], textAt: ({ start, end }) => text.slice(start, end) };
    return complete(merge([schema, { rank: "loose", operations: [operation] }]), origin);
  }

  test("adds the columns that it uses, fills in required ones, and commits", () => {
    const design = completed("BEGIN", "INSERT INTO note (colour) VALUES ('red')");
    expect(design.entities[0].columns.map(({ name }) => name)).toEqual(["id", "body", "tag", "colour"]);
    expect(stepsOf(design)).toEqual([
      "BEGIN",
      "INSERT INTO notes (colour, id, body)",
      "  VALUES ('red', gen_random_uuid(), :body)",
      "COMMIT",
    ]);
  });

  test("loses only the steps that name unknown things", () => {
    const { steps } = completed("clear nowhere", "require nothing", "pass").operations[0];
    expect(steps.map(({ kind }) => kind)).toEqual(["unread", "unread", "pass"]);
  });
});
