import fc from "fast-check";
import { expect, test } from "vitest";
import { testRuns } from "../../tiers.js";
import { fence, numbered, read, SHOP, stepsIn } from "./read.js";

test("a check and a use, with no schema", async () => {
  const text = numbered(
    "POST /vouchers/:id/use",
    "Fetch the voucher.",
    "Ensure `uses_left` is at least 1.",
    "Decrease `uses_left` and save it.",
  );
  const { operations } = await read(text);
  expect(operations[0]).toMatchObject({ name: "POST /vouchers/:id/use", confidence: "suspected" });
  expect(operations[0].steps[0]).toMatchObject({ prose: "Fetch the voucher", span: { line: 3 } });
  expect(await stepsIn(text)).toEqual([
    "SELECT uses_left FROM vouchers WHERE id = :id",
    "require rows > 0",
    "require uses_left >= 1",
    "UPDATE vouchers SET uses_left = :uses_left - 1 WHERE id = :id",
  ]);
});

test("enough is as much as is taken, and a failure follows only a refused call", async () => {
  const steps = [
    "Validate the request body.",
    "Check that the product has enough stock.",
    "Charge the card. If the payment fails, return 402.",
    "Deduct the quantity from the product's stock.",
    "Create the order with status paid.",
  ];
  expect(await stepsIn(SHOP + numbered("POST /orders", ...steps))).toEqual([
    "SELECT stock FROM products WHERE id = :product_id",
    "require rows > 0",
    "require stock >= :quantity",
    "try:",
    "  call payments.charge_card(:product_id)",
    "  let charge_ok = TRUE",
    "catch refused:",
    "  let charge_ok = FALSE",
    "require charge_ok",
    "UPDATE products SET stock = stock - :quantity WHERE id = :product_id",
    "INSERT INTO orders (product_id, status) VALUES (:product_id, 'paid')",
  ]);
});

test("states give verbs, and a row in hand leads to the rows that it points at", async () => {
  const steps = [
    "Load the order. If it does not exist, return 404.",
    "If the order is not pending, return 409.",
    "Cancel the order.",
    "Restore the product stock.",
  ];
  expect(await stepsIn(SHOP + numbered("POST /orders/:id/cancel", ...steps))).toEqual([
    "SELECT status, product_id FROM orders WHERE id = :id",
    "require rows > 0",
    "require status = 'pending'",
    "UPDATE orders SET status = 'cancelled' WHERE id = :id",
    "UPDATE products SET stock = stock + :amount WHERE id = :product_id",
  ]);
});

test("a check that cannot be expressed is unread, and no guard is made up in its place", async () => {
  const text =
    SHOP + numbered("POST /accounts/:id/debit", "Verify the daily limit.", "Subtract the amount from the balance.");
  expect((await read(text)).operations[0].steps[0]).toMatchObject({
    kind: "unread",
    reason: expect.stringContaining("Verify the daily limit"),
  });
  expect(await stepsIn(text)).toContain("UPDATE accounts SET balance = balance - :amount WHERE id = :id");
});

test("a cache that is filled from a row mirrors it", async () => {
  const steps = [
    "Look up the product in Redis. On a cache hit, return it.",
    "Otherwise load the product and cache it for 5 minutes.",
  ];
  const { resources } = await read(SHOP + numbered("GET /products/:id", ...steps));
  expect(resources).toMatchObject([
    { name: "product_cache", in: "cache", ttl: 300_000, mirrors: { query: { from: [{ from: "products" }] } } },
  ]);
});

test("pseudo-code", async () => {
  const code =
    "a = accounts.findById(id)\nif account.balance < amount:\n    throw Overdrawn\naccount.balance -= amount\naccounts.save(account)";
  expect(await stepsIn(`${SHOP}## Withdrawal flow\n${fence("", code)}`)).toEqual([
    "SELECT balance FROM accounts WHERE id = :account_id",
    "require rows > 0",
    "require balance >= :amount",
    "UPDATE accounts SET balance = :balance - :amount WHERE id = :account_id",
  ]);
});

test("an assignment in code keeps its two sides apart, whatever words they hold", async () => {
  const code = "order = orders.findById(id)\norder.status = 'paid'\nproduct.stock -= count by size";
  const steps = await stepsIn(`${SHOP}## POST /orders/:id/pay\n${fence("", code)}`);
  expect(steps).toContain("UPDATE orders SET status = 'paid' WHERE id = :id");
  expect(steps).toContain("UPDATE products SET stock = stock - :count_by_size WHERE id = :product_id");
});

test("SQL with placeholders, and a comment that says what the application does", async () => {
  const sql = `BEGIN;
SELECT balance FROM accounts WHERE id = $1 FOR UPDATE;
-- if balance < amount, rollback
UPDATE accounts SET balance = balance - $3 WHERE id = $1;
UPDATE accounts SET balance = balance + $3 WHERE id = $2;
INSERT INTO orders (status, ...) VALUES ("paid", ...);
COMMIT;`;
  expect(await stepsIn(`${SHOP}## Transfer\n${fence("sql", sql)}`)).toEqual([
    "BEGIN",
    "SELECT balance FROM accounts WHERE id = :account_id FOR UPDATE",
    "require balance >= :amount",
    "UPDATE accounts SET balance = balance - :amount WHERE id = :account_id",
    "UPDATE accounts SET balance = balance + :amount WHERE id = :other_account_id",
    "INSERT INTO orders (status, product_id) VALUES ('paid', :product_id)",
    "COMMIT",
  ]);
});

test.each([
  numbered("Installation", "Create a database.", "Update the orders table.", "Start the server."),
  numbered("Workflow", "Create a branch.", "Update the docs.", "Open a pull request."),
  numbered("Sign-up flow", "Create your account.", "Add an item to the cart.", "Save the order."),
  `## Data\n${fence("sql", "INSERT INTO plans (id) VALUES (1);")}`,
  "Results are cached in memory.",
])("no design is made of %j", async (text) => {
  expect(await read(text)).toMatchObject({ operations: [], entities: [], resources: [] });
});

testRuns("no soup of words ends the run", { quick: 15, all: 100 }, async (runs) => {
  const words = `load check that if not otherwise , . the order product account stock balance is paid exists save delete
    cache lock release by to from 1 > = \`x\` "y" and or in Redis transaction commit publish charge fails return 409 ( )
    constructor __proto__ rows SELECT FROM UPDATE SET WHERE ? decrease add enough`.split(/\s+/);
  const line = fc.array(fc.constantFrom(...words), { minLength: 1, maxLength: 9 }).map((each) => each.join(" "));
  const property = fc.asyncProperty(fc.array(line, { maxLength: 6 }), async (lines) => {
    const messages = lines.map((text, at) => `API->>${["DB", "Redis", "Kafka"][at % 3]}: ${text}`);
    const text =
      SHOP + numbered("POST /orders/:id", ...lines) + fence("mermaid", `sequenceDiagram\n${messages.join("\n")}`);
    expect((await read(text)).operations.every(({ confidence }) => confidence === "suspected")).toBe(true);
  });
  await fc.assert(property, { seed: 1, ...runs });
});

test("a flow of endless branches is unread, and no crash", async () => {
  const text = fence("mermaid", `sequenceDiagram\nalt x\n${"else y\nAPI->>DB: get order\n".repeat(2000)}`);
  expect(await read(text)).toMatchObject({ operations: [], unread: [{ about: "operation" }] });
});

test("a story in which people act twice is read up to the second act", async () => {
  const story = [
    "The buyer clicks Buy.",
    "The server creates the order.",
    "The seller clicks Accept.",
    "The order becomes `paid`.",
  ];
  const { operations } = await read(SHOP + numbered("Purchase flow", ...story));
  expect(operations).toMatchObject([{ steps: [{ kind: "pass" }, { kind: "sql" }, { kind: "unread" }] }]);
});
