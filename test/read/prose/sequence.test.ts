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

test("a unique key that only a sentence gives still counts, and adds no step", async () => {
  const text = `${JOIN}\nThere is a unique index on email.`;
  const { entities, unstated } = await read(text);
  expect(entities[0].keys).toContainEqual(expect.objectContaining({ kind: "unique", columns: ["email"] }));
  expect(unstated).toBeUndefined();
  expect(await stepsIn(text)).toEqual(await stepsIn(JOIN));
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

test.each([
  ["INSERT INTO visit_tutor VALUES(...)", "INSERT INTO visit_tutor DEFAULT VALUES"],
  ["INSERT INTO visits (tutor_id, day)", "INSERT INTO visits (tutor_id, day) VALUES (:tutor_id, :day)"],
  ["SELECT name FROM tutor WHERE email = ?", "SELECT name FROM tutor WHERE email = :email"],
])("%s is read as it stands", async (sql, step) => {
  expect(await stepsIn(mermaid(`Client->>API: POST /visits\nAPI->>DB: ${sql}`))).toEqual([step]);
});

test.each(["UPDATE tutor SET rank = 1", "UPDATE tutor SET rank = 1 WHERE ...", "DELETE FROM tutor WHERE it is stale"])(
  "no rows are made up for %s",
  async (sql) => {
    const { operations } = await read(mermaid(`Client->>API: POST /visits\nAPI->>DB: Insert visit\nAPI->>DB: ${sql}`));
    expect(operations[0].steps.map(({ kind }) => kind)).toEqual(["pass", "sql", "unread"]);
  },
);

test.each([
  ["a note after the reply", "API-->>Client: 201\nNote over API: Later, a dispatcher\nAPI->>Kafka: publish PageMade"],
  ["a loop after the reply", "API-->>Client: 201\nloop every 5s\nAPI->>Kafka: publish PageMade\nend"],
  ["a service that was never called", "Relay->>DB: poll for work\nRelay->>Kafka: publish PageMade"],
])("what follows %s is no part of the request", async (_, rest) => {
  const { operations } = await read(mermaid(`Client->>API: POST /pages\nAPI->>DB: Insert page\n${rest}`));
  expect(linesOf(operations[0]).join()).not.toContain("publish");
});

test("what follows the reply alone is still part of the request", async () => {
  const text = mermaid(
    "Client->>API: POST /pages\nAPI->>DB: Insert page\nAPI-->>Client: 201\nAPI->>Kafka: publish PageMade",
  );
  expect((await stepsIn(text)).at(-1)).toContain("publish PageMade");
});
