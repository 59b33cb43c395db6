import { expect, test } from "vitest";
import { fence, read, stepsIn } from "./read.js";

const diagram = (...lines) => fence("mermaid", `sequenceDiagram\nClient->>API: POST /act\n${lines.join("\n")}`);
const stored = (...messages) => diagram(...messages.map((text) => `API->>DB: ${text}`));
const flow = (...steps) => `## POST /act\n${steps.map((step, at) => `${at + 1}. ${step}`).join("\n")}`;
const WALLETS = fence("sql", "CREATE TABLE wallets (id int PRIMARY KEY, balance int);");
const tablesIn = (steps) => steps.flatMap((step) => /^\s*(?:UPDATE|INSERT INTO) (\w+)/.exec(step)?.[1] ?? []);

test.each([
  [
    ["Save invite token", "Mark token as used"],
    ["invite_tokens", "invite_tokens"],
  ],
  [["Create member session"], ["member_sessions"]],
  [["Update member password"], ["members"]],
  [["Update booking status to held"], ["bookings"]],
  [["Find or create household"], ["households"]],
  [["Create household + starter pack"], []],
])("with a member in hand, %j writes %j", async (messages, tables) => {
  expect(tablesIn(await stepsIn(stored("Find member by email", ...messages)))).toEqual(tables);
});

test("a cookie is not stored, and uniqueness is looked up", async () => {
  expect(await stepsIn(flow("Check email uniqueness", "Create user", "Set httpOnly cookie"))).toEqual([
    "SELECT 1 FROM users WHERE email = :email",
    "require rows = 0",
    "INSERT INTO users (email) VALUES (:email)",
  ]);
});

test("two parties have two rows", async () => {
  expect(await stepsIn(WALLETS + stored("Deduct 5 EUR from payer wallet", "Credit 5 EUR to payee wallet"))).toEqual([
    "UPDATE wallets SET balance = balance - :amount WHERE id = :wallet_id",
    "UPDATE wallets SET balance = balance + :amount WHERE id = :payee_id",
  ]);
});

test("credits are refunded in the database", async () => {
  expect(await stepsIn(stored("Refund the member's credits"))).toEqual([
    "UPDATE members SET credits = credits + :amount WHERE id = :member_id",
  ]);
});

test.each([
  "Update the roster",
  "Update wallet balance",
  "Update the order status",
  "UPDATE stock",
  "Move held seats back to available",
  "Reserve the stock",
  "Set all other bids to LOST",
  "Mark the orders as paid",
  "Insert order and order_items",
  "Mark the order as paid with a conditional update",
  "Either both writes commit, or neither does",
  "The job may cancel the order",
  "Create an entry in the activity log",
  "Update parcel (status: paid), invoice (status: sent)",
  "Parcel saved",
  "findOne(id) from somewhere else",
])("%j is unread, and makes no step and no table", async (message) => {
  const { operations, entities } = await read(stored("Create the parcel", message));
  expect(operations[0].steps.map(({ kind }) => kind)).toEqual(["pass", "sql", "unread"]);
  expect(entities.map(({ name }) => name)).toEqual(["parcels"]);
});

test.each([
  "Create a thumbnail",
  "Accept the order",
  "Return the order to the pool",
  "Check eligibility",
  "Wait for our turn",
  "Let go of the row",
])("%j is neither a table nor passed over", async (step) => {
  const { operations, entities } = await read(flow("Create the order", step));
  expect(operations[0].steps.map(({ kind }) => kind)).toEqual(["sql", "unread"]);
  expect(entities.map(({ name }) => name)).toEqual(["orders"]);
});

test("half of an item is not read without the other half", async () => {
  const [{ steps }] = (await read(flow("Create the invoice", "Create the order and update it somehow"))).operations;
  expect(steps.map(({ kind, span }) => [kind, span.line])).toEqual([
    ["sql", 2],
    ["unread", 3],
  ]);
});

test("a read after a write does not refuse the request", async () => {
  expect(await stepsIn(stored("Create the parcel", "Get the depot"))).not.toContain("require rows > 0");
});

test("words before an arrow are a case", async () => {
  expect(await stepsIn(flow("Load the order", "Not found → return 404", "Mark the order `held`"))).toEqual([
    "SELECT 1 FROM orders WHERE id = :order_id",
    "require rows > 0",
    "UPDATE orders SET status = 'held' WHERE id = :order_id",
  ]);
});

test("a step for an error that no step is named for is unread", async () => {
  const [{ steps }] = (await read(flow("Create the order", "Delete the order on error"))).operations;
  expect(steps.map(({ kind }) => kind)).toEqual(["sql", "unread"]);
});

test("a label outweighs its abbreviation", async () => {
  const { externals } = await read(diagram("participant PG as Payment Gateway", "API->>PG: Charge card"));
  expect(externals.map(({ effect }) => effect)).toEqual(["payment"]);
});

test.each([
  ["Plan upgrade flow", 1],
  ["Rollout plan", 0],
])("steps under '%s' give %i flows", async (title, count) => {
  expect((await read(`## ${title}\n1. Cancel the subscription.\n2. Create the invoice.`)).operations).toHaveLength(
    count,
  );
});

test.each([
  [["Create a `Voucher` record"], ["vouchers"]],
  [["Create a Stripe customer", "Create the order"], ["orders"]],
])("%j writes %j", async (steps, tables) => {
  expect(tablesIn(await stepsIn(flow(...steps)))).toEqual(tables);
});

test("a message from a service to itself makes no table", async () => {
  expect(tablesIn(await stepsIn(diagram("API->>API: Set the route", "API->>DB: Create trip")))).toEqual(["trips"]);
});

test("a noun is a table when an endpoint or a title is about it", async () => {
  const text = `# Families\n${flow("Create the first family", "Update claim status to OPEN")}\n## GET /claims`;
  expect(tablesIn(await stepsIn(text))).toEqual(["families", "claims"]);
});

test("a label may put its steps in a transaction", async () => {
  const steps = await stepsIn(stored("In one transaction: create the roster, create the rota"));
  expect([steps[0], steps.length, steps.at(-1)]).toEqual(["BEGIN", 4, "COMMIT"]);
});

test("a bare word for a status is a text", async () => {
  expect(await stepsIn(stored("UPDATE carts SET status = sold WHERE id = ?"))).toEqual([
    "UPDATE carts SET status = 'sold' WHERE id = :cart_id",
  ]);
});

test("a flow that is passed over is listed once a later one shows a design", async () => {
  const { unread } = await read(`## Hatching flow\n1. Candle the eggs.\n2. Turn them.\n${flow("Create the order")}`);
  expect(unread.map(({ span }) => span.line)).toEqual([2]);
});

test("a rule of dashes at the top of a fence is no SQL comment to search through", async () => {
  expect((await read(`## Order flow\n${fence("", `${"-".repeat(200)}\nhello`)}`)).operations).toEqual([]);
});
