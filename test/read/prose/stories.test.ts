import { expect, test } from "vitest";
import { fence, linesOf, read, SHOP, stated, stepsIn } from "./read.js";

const flow = (...steps) => `## Order flow\n${steps.map((step, at) => `${at + 1}. ${step}`).join("\n")}`;
const STATES = `## Order states\n${fence("mermaid", "stateDiagram-v2\n[*] --> pending\npending --> paid\npending --> cancelled")}`;
const diagram = (text) => `${SHOP}${STATES}## Flow\n${fence("mermaid", `sequenceDiagram\n${text}`)}`;
const publishedBy = ({ steps }) => steps.flatMap((step) => step.queue ?? []);

test("where a worker takes over, the rest is not read", async () => {
  const { operations } = await read(SHOP + flow("Create the order.", "The worker sets the order to `paid`."));
  expect(operations).toMatchObject([{ steps: [{ kind: "sql" }, { kind: "unread" }] }]);
});

test("background work whose trigger is not known is listed, and not run as a request", async () => {
  const design = await read(`${SHOP}## Shipping worker\n1. Create the order.\n2. Delete the product.`);
  expect(design).toMatchObject({ operations: [], unread: [{ mayGuard: "worker" }] });
});

test("success and failure are both about the call", async () => {
  const steps = await stepsIn(
    SHOP +
      flow(
        "Charge the card to authorize it.",
        "If authorization succeeds, mark the order as paid.",
        "If authorization fails, cancel the order.",
      ),
  );
  expect(steps.slice(-4)).toEqual([
    "if charge_ok:",
    "  UPDATE orders SET status = 'paid' WHERE id = :order_id",
    "if NOT charge_ok:",
    "  UPDATE orders SET status = 'cancelled' WHERE id = :order_id",
  ]);
});

test("a state in code is taken whole", async () => {
  const sql = fence(
    "sql",
    "CREATE TABLE gift_vouchers (id int PRIMARY KEY, status text CHECK (status IN ('NEW', 'FAILED')));",
  );
  expect(await stepsIn(sql + flow("Update the gift voucher to `PRINT_FAILED`."))).toEqual([
    "UPDATE gift_vouchers SET status = 'PRINT_FAILED' WHERE id = :gift_voucher_id",
  ]);
});

test("an algorithm over files is no flow", async () => {
  const text =
    "## File lookup algorithm\n1. Read the file.\n2. If the file does not exist, then\n   1. Throw an error.\n3. Update the file.";
  expect((await read(text)).operations).toEqual([]);
});

test("each broker has its own queues, and each service its own messages", async () => {
  const { operations } = await stated(
    diagram(`participant Shop Service
Client->>Shop Service: POST /orders
Shop Service->>DB: Save order
Shop Service->>Kafka: Publish "due"
Shop Service->>RabbitMQ: Publish "due" (delay=1h)
RabbitMQ->>Shop Service: Consume "due"
Shop Service->>DB: Update order (status=cancelled)
Depot Service->>Kafka: Publish "packed"`),
  );
  expect(operations.map(publishedBy)).toEqual([["due", "rabbit_mq.due"], []]);
  expect(linesOf(operations[1])).toEqual(["UPDATE orders SET status = 'cancelled' WHERE id = :order_id"]);
});

test("a message to the outside that has no verb is unread", async () => {
  const { operations } = await read(
    diagram("Client->>API: POST /orders\nAPI->>DB: Save order\nAPI->>Points: POST /withdraw"),
  );
  expect(operations[0].steps.map(({ kind }) => kind)).toEqual(["pass", "sql", "unread"]);
});
