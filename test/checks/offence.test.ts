import { expect, test } from "vitest";
import { reportOn } from "./auditing.js";

const messageOf = async (never, requests = [{ pay: { id: 1, due: "now() + 1d" } }]) => {
  const report = await reportOn({
    entities: {
      orders: { fields: { id: "int primary key", buyer: "int", total: "int", status: "text", due: "timestamp" } },
      payments: { fields: { id: "int primary key", order_id: "int", amount: "int" } },
    },
    operations: { pay: "UPDATE orders SET status = 'paid', due = :due WHERE id = :id" },
    scenarios: {
      it: {
        given: {
          orders: [
            { id: 1, buyer: 5, total: 9, status: "new" },
            { id: 2, buyer: 5, total: 4, status: "new" },
          ],
          payments: [{ id: 8, order_id: 2, amount: 3 }],
        },
        in_turn: true,
        requests,
        never,
      },
    },
  });
  return report.findings.find(({ rule }) => rule === "unmet-expectation")?.message.replace(/.*in the end /, "");
};

test.each([
  ["SELECT id FROM orders WHERE id = 1 AND total <> 7", "orders 1 has total = 9 instead of 7."],
  [
    "SELECT id FROM orders o WHERE EXISTS (SELECT 1 FROM payments p WHERE p.amount > 1 AND o.status = 'paid')",
    "orders 1 has a matching row in payments with amount > 1.",
  ],
  ["SELECT * FROM payments", "payments 8 exists."],
  [
    "SELECT id FROM orders o WHERE status = 'paid' AND NOT EXISTS (SELECT 1 FROM payments WHERE order_id = o.id)",
    "orders 1 has status = 'paid' and no matching row in payments.",
  ],
  [
    "SELECT id FROM orders WHERE id NOT IN (SELECT order_id FROM payments)",
    "orders 1 has no matching row in payments.",
  ],
  [
    "SELECT o.id FROM orders o LEFT JOIN payments p ON p.order_id = o.id WHERE p.id IS NULL",
    "orders 1 has no matching row in payments.",
  ],
  [
    "SELECT o.id FROM orders o JOIN payments p ON p.order_id = o.id WHERE p.amount < o.total",
    "orders 2 has payments.amount = 3 and total = 4.",
  ],
  [
    "SELECT id FROM orders o WHERE id = 2 AND total > (SELECT coalesce(sum(amount), 0) FROM payments WHERE order_id = o.id)",
    "orders 2 has total = 4 and sum(amount) = 3 in payments.",
  ],
  ["SELECT id FROM orders WHERE id = 1 AND (total <> 9 OR buyer <> 6)", "orders 1 has buyer = 5 instead of 6."],
  [
    "SELECT a.id FROM orders a JOIN orders b ON a.buyer = b.buyer AND a.id < b.id",
    "orders 1 and 2 have the same buyer.",
  ],
  [
    "SELECT a.id FROM orders a, orders b WHERE a.buyer = b.buyer AND a.status = 'paid' AND b.status = 'new'",
    "orders 1 and 2 have the same buyer; the first has status = 'paid', and the second has status = 'new'.",
  ],
  ["SELECT o.id FROM orders o JOIN payments p ON p.order_id = o.id", "orders 2 has a matching row in payments."],
  [
    "SELECT 1 WHERE NOT EXISTS (SELECT 1 FROM payments WHERE order_id = 1)",
    "there is no matching row in payments with order_id = 1.",
  ],
  ["SELECT id FROM orders WHERE id = 1 AND (total IS NULL OR total <> 7)", "orders 1 has total = 9 instead of 7."],
  ["SELECT buyer FROM orders GROUP BY buyer HAVING count(*) > 1", "orders has 2 rows with buyer = 5."],
  ["SELECT n FROM (SELECT count(*) AS n FROM orders) AS counted WHERE n > 1", "orders has 2 rows."],
  ["SELECT n FROM (SELECT sum(total) AS n FROM orders) t WHERE n <> 9", "orders has sum(total) = 13 instead of 9."],
])("says why a row offends against %s", async (never, text) => {
  expect(await messageOf(never)).toBe(text);
});

test("a request of a scenario may send a time", async () => {
  expect(await messageOf("SELECT id FROM orders WHERE due > now() + interval '2 days'")).toBeUndefined();
  expect(await messageOf("SELECT id FROM orders WHERE due > now()")).toBe("orders 1 has due = 2030-01-02.");
});
