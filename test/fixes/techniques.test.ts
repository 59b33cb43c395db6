import { expect, it } from "vitest";
import { afterFixing } from "../checks/auditing.js";

const table = (name, columns) => `CREATE TABLE ${name} (id int PRIMARY KEY, ${columns});`;
const stored = { in: "storage", initial: 0 };

it.each([
  [
    "deadlock",
    "SELECT n FROM a WHERE id = :id FOR UPDATE",
    {
      schema: table("a", "n int NOT NULL"),
      operations: {
        take: [
          "BEGIN",
          "SELECT n FROM a WHERE id = :id FOR SHARE",
          "require n > 0",
          "UPDATE a SET n = :n - 1 WHERE id = :id",
          "COMMIT",
        ],
      },
    },
  ],
  [
    "partial-write",
    "BEGIN SELECT 1 FROM accounts WHERE id IN (:a, :b) ORDER BY id FOR UPDATE",
    {
      schema: table("accounts", "balance int NOT NULL"),
      operations: {
        transfer: [
          "require :a <> :b",
          "UPDATE accounts SET balance = balance - 1 WHERE id = :a AND balance >= 1",
          "require rows = 1",
          "UPDATE accounts SET balance = balance + 1 WHERE id = :b",
          "require rows = 1",
        ],
      },
    },
  ],
  [
    "check-then-act",
    "BEGIN SELECT 1 FROM rooms WHERE id = :room FOR UPDATE",
    {
      schema: `${table("rooms", "name text")} CREATE TABLE stays (id serial PRIMARY KEY, room_id int NOT NULL REFERENCES rooms ON DELETE RESTRICT, s int NOT NULL, e int NOT NULL);`,
      operations: {
        book: [
          "require :s < :e",
          "SELECT id FROM stays WHERE room_id = :room AND s < :e AND e > :s",
          "require rows = 0",
          "INSERT INTO stays (room_id, s, e) VALUES (:room, :s, :e)",
        ],
      },
    },
  ],
  [
    "duplicate-creation",
    "singleton: true",
    {
      schema: table("accounts", "balance int NOT NULL"),
      operations: { interest: { trigger: "cron", steps: "UPDATE accounts SET balance = balance + 1" } },
    },
  ],
  [
    "duplicate-effect",
    "call carrier.book(:order) key :message_id",
    {
      externals: { "carrier.book": { effect: "write" } },
      operations: { ship: { trigger: { queue: "paid" }, steps: "call carrier.book(:order)" } },
    },
  ],
  [
    "duplicate-effect",
    "atomic: set count_done[:message_id] = TRUE if absent if rows = 1: add 1 to total",
    { resources: { total: stored }, operations: { count: { trigger: { queue: "seen" }, steps: "add 1 to total" } } },
  ],
  [
    "silent-reset",
    "atomic: get closed = views set views = 0 add :closed to views_total",
    {
      resources: { views: stored },
      operations: {
        view: "add 1 to views",
        page: ["get v = views", 'show "Views" = v'],
        reset: { trigger: "cron", singleton: true, steps: "set views = 0" },
      },
    },
  ],
  [
    "stuck-state",
    "in: cache ttl: 30s",
    {
      schema: table("a", "n int NOT NULL"),
      resources: { turn: { in: "cache" } },
      operations: { bump: ["lock turn[:id]", "UPDATE a SET n = n + 1 WHERE id = :id", "unlock turn[:id]"] },
    },
  ],
])("mends %s with %s", async (rule, expected, design) => {
  expect(await afterFixing(design, rule)).toContain(expected);
});
