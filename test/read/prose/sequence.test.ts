import { expect, test } from "vitest";
import { fence, linesOf, read, SHOP, stepsIn } from "./read.js";

const mermaid = (text) => `## Flow\n${fence("mermaid", `sequenceDiagram\n${text}`)}`;
const JOIN = mermaid(`Browser->>API: POST /join
API->>DB: Check if email exists
API->>API: Hash password
API->>DB: Save user
API-->>Browser: 201`);

test("a lookup before an insert wants the row to be absent", async () => {
  expect(await stepsIn(JOIN)).toEqual([
    "SELECT 1 FROM users WHERE email = :email",
    "require rows = 0",
    "INSERT INTO users (email) VALUES (:email)",
    "return",
  ]);
});

test("a unique key that only a sentence gives still counts", async () => {
  const { entities } = await read(`${JOIN}\nThere is a unique index on email.`);
  expect(entities[0].keys).toMatchObject([{ kind: "unique", columns: ["email"] }]);
});

test("a delivery from a queue starts an operation of its own", async () => {
  const { operations, queues } = await read(
    `${SHOP}Events are delivered at most once.\n${mermaid(`Client->>API: POST /orders
API->>DB: Save order (status=pending)
API->>Kafka: Publish "order.placed"
Kafka->>Worker: Consume
Worker->>DB: Update (status=paid)
this is no message`)}`,
  );
  expect(operations.map(({ name, trigger }) => [name, trigger])).toEqual([
    ["POST /orders", { kind: "request" }],
    ["Worker on order.placed", { kind: "queue", queue: "order.placed" }],
  ]);
  expect(linesOf(operations[1])).toEqual(["UPDATE orders SET status = 'paid' WHERE id = :order_id"]);
  expect(queues).toMatchObject([{ name: "order.placed", delivery: "at-most-once" }]);
});

test("a line that is not understood costs only itself", async () => {
  const { operations, unread } = await read(mermaid("API->>DB: Insert booking\n??? what"));
  expect(operations).toHaveLength(1);
  expect(unread).toMatchObject([{ span: { line: 5 } }]);
});

test("PlantUML, with a lock and a branch", async () => {
  const diagram = `@startuml
actor U
participant "Shop API" as A
database D
U -> A: POST /products/{id}/buy
A -> Redis: acquire lock product:{id} (30s)
A -> D: get product
alt stock > 0
A -> D: decrement stock
A -> Redis: release lock
else
A --> U: 409
end
@enduml`;
  expect(await stepsIn(`${SHOP}## Buying\n${fence("plantuml", diagram)}`)).toEqual([
    "lock product_lock[:id]",
    "SELECT stock FROM products WHERE id = :id",
    "require rows > 0",
    "require stock > 0",
    "UPDATE products SET stock = stock - 1 WHERE id = :id",
    "unlock product_lock[:id]",
  ]);
});
