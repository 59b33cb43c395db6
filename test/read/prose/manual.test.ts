import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { allSteps } from "../../../src/model/steps.js";
import { fence, linesOf, numbered, read, stated, stepsIn } from "./read.js";

const SCHEMA = fence(
  "sql",
  `CREATE TABLE users (id serial PRIMARY KEY, email text UNIQUE, name text, password text, credits int, is_active boolean);
CREATE TABLE sessions (id serial PRIMARY KEY, user_id int REFERENCES users);
CREATE TABLE wallets (id int PRIMARY KEY, balance int);
CREATE TABLE products (id int PRIMARY KEY, title text, stock int, capacity int, deleted_at timestamptz);
CREATE TABLE orders (id serial PRIMARY KEY, product_id int REFERENCES products, total int, owner_id int,
  sent_at timestamptz, expires_at timestamptz, status text CHECK (status IN ('pending', 'booked', 'open', 'cancelled', 'refunded')));
CREATE TABLE jobs (id serial PRIMARY KEY, status text CHECK (status IN ('queued', 'done')));
CREATE TABLE permits (id serial PRIMARY KEY, active boolean);`,
);

/** Each row of the tables in docs/prose.md: its words as steps, and a part of what they are read as. */
test.each([
  [["Look up the order"], "FROM orders WHERE id = :order_id"],
  [["Get the product from the cache"], "get cached = product_cache[:product_id]"],
  [["Sum `total` over the product's orders"], "sum(total), 0) AS total FROM orders WHERE product_id = :product_id"],
  [["The order is saved"], "INSERT INTO orders"],
  [["The service saves the order"], "INSERT INTO orders"],
  [["Update the name"], "UPDATE users SET name = :name"],
  [["The order becomes `open`"], "SET status = 'open'"],
  [["Move the order to `open`"], "SET status = 'open'"],
  [["Mark the order as booked"], "SET status = 'booked'"],
  [["Cancel the order"], "SET status = 'cancelled'"],
  [["Book the order"], "SET status = 'booked'"],
  [["Register the user"], "INSERT INTO users"],
  [["Find or create the user"], "INSERT INTO users"],
  [["Load the wallet", "Debit the wallet", "Save the wallet"], "SET balance = :balance - :amount"],
  [
    ["Check that there is enough stock", "Reserve the stock"],
    "require stock >= 1; UPDATE products SET stock = stock - 1",
  ],
  [["Remove the session"], "DELETE FROM sessions WHERE id = :session_id"],
  [["Delete the product"], "UPDATE products SET deleted_at = now()"],
  [["Load the order", "Clear `owner_id`"], "SET owner_id = NULL"],
  [["Lock the wallet"], "FROM wallets WHERE id = :wallet_id FOR UPDATE"],
  [["Acquire a Redis lock on the wallet", "Release the lock"], "lock wallet_lock[:wallet_id]; unlock wallet_lock"],
  [["Begin a transaction", "Cancel the order", "Roll back"], "ROLLBACK"],
  [["Load the product", "Cache it"], "set product_cache[:product_id] = title"],
  [["Evict the product from Redis"], "remove product_cache[:product_id]"],
  [["Emit `order.paid`"], "publish order.paid"],
  [["Charge the card", "Refund the payment"], "call payments.refund"],
  [["Send an email"], "call send_email"],
  [["Store the file in S3"], "call storage.store_file"],
  [["Call the shipping API"], "call call_shipping_api"],
  [["Charge the user 5 credits"], "UPDATE users SET credits = credits - "],
  [["Validate the input", "Hash the password", "Log the attempt", "Create the user"], "INSERT INTO users"],
  [
    ["Load the order", "Compute the new total as `total` plus the tip", "Set `total` to the new total"],
    "SET total = :total + :tip",
  ],
  [["Update the user's password"], "UPDATE users SET password = :password"],
  [["Delete the user's session"], "DELETE FROM sessions"],
  [["Load the order", "Set the status to `open`", "Delete it"], "DELETE FROM orders"],
  [["Debit the sender's wallet", "Credit the receiver's wallet"], "+ :amount WHERE id = :receiver_id"],
  [["Find an order where `owner_id` is null"], "WHERE owner_id IS NULL"],
  [["Find an order whose status is `open`"], "WHERE status = 'open'"],
  [["Delete the orders that have expired"], "WHERE expires_at < now()"],
  [["Find an order with no `sent_at`"], "WHERE sent_at IS NULL"],
  [["Pick the oldest queued job"], "WHERE status = 'queued' LIMIT 1"],
  [["Count the active permits"], "FROM permits WHERE active = TRUE"],
  [["Decrement the stock only if it is above zero"], "AND stock > 0"],
  [["Cancel the order, provided it is still `booked`"], "AND status = 'booked'"],
  [["Pick a queued job with `ORDER BY id FOR UPDATE SKIP LOCKED`"], "ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED"],
  [["Insert the user with `INSERT IGNORE`"], "DO NOTHING"],
  [["Load the product", "If `stock < quantity`, return 409"], "require stock >= :quantity"],
  [["Load the wallet", "Reject when the amount exceeds the balance"], "require :amount <= balance"],
  [
    ["Load the wallet", "If insufficient balance, reject", "Deduct the price from the balance"],
    "require balance >= :price",
  ],
  [["Load the product", "Sold out → return 409"], "require stock >= 1"],
  [["If the email is already registered, return 409"], "WHERE email = :email; require rows = 0"],
  [["Get the product from Redis", "On a cache miss, load the product"], "if cached IS NULL:"],
  [["Reject unless the order is pending"], "require status = 'pending'"],
  [["Check that the user is active"], "require is_active = TRUE"],
  [["If the order has expired, return 410"], "require expires_at >= now()"],
  [["Cancel the order where it is `open`", "If no rows affected, return 409"], "'open'; require rows > 0"],
  [["Cancel the order where it is `open`", "If nothing was updated, return 409"], "'open'; require rows > 0"],
  [["Count the product's orders", "If there are 5 or more, reject"], "require count < 5"],
  [
    ["Load the product", "Count the product's orders", "If the count exceeds `capacity`, reject"],
    "require count <= capacity",
  ],
  [["Insert the user", "On a unique violation, return 409"], "require insert_ok"],
  [["Insert the user", "If there is a unique violation, return 409"], "require insert_ok"],
  [["If the signature is invalid, return 401", "Cancel the order"], "require NOT :signature_is_invalid"],
  [["Check whether the user exists by email", "Insert the user"], "require rows = 0"],
])("%j", async (steps, part) => {
  const [operation] = (await stated(SCHEMA + numbered("POST /act", ...steps))).operations;
  expect(allSteps(operation.steps).filter(({ kind }) => kind === "unread")).toEqual([]);
  expect(
    linesOf(operation)
      .join("; ")
      .replace(/; +(?=ORDER|LIMIT|FROM)/g, " "),
  ).toContain(part);
});

const FENCES = [...readFileSync("docs/prose.md", "utf8").matchAll(/^```\w+\n(.*?)\n```$/gms)].map(([, text]) => text);
const example = (start) => FENCES.find((text) => text.startsWith(start));

test("the numbered steps are read as the page shows", async () => {
  expect(await stepsIn(example("## POST"))).toEqual(example("SELECT remaining").split("\n"));
});

test.each([
  ["text", "account =", "UPDATE accounts SET balance = :balance - :amount WHERE id = :id"],
  ["sql", "BEGIN", "require balance >= :amount"],
  ["mermaid", "sequenceDiagram", "require rows = 0"],
])("the %s example is read whole, with no schema", async (tag, start, step) => {
  const text = `## POST /accounts/:id\n${fence(tag, example(start))}`;
  expect((await read(text)).operations[0].steps.map(({ kind }) => kind)).not.toContain("unread");
  expect(await stepsIn(text)).toContain(step);
});
