import { expect, test } from "vitest";
import { read, SHOP } from "./read.js";

test.each([
  ["`seen` is an in-memory map with one entry per visitor.", { name: "seen", in: "memory", describedAsMap: true }],
  ["`seen` is a map kept in memory. It holds at most 10,000 entries.", { cap: 10_000 }],
  ["`sold` is a counter kept in memory, starting at 5.", { initial: 5, ephemeral: false }],
  ["Product names are cached in Redis for five minutes.", { in: "cache", ttl: 300_000 }],
])("%s", async (sentence, resource) => {
  expect((await read(SHOP + sentence)).resources).toMatchObject([resource]);
});

test.each(["We could keep `seen` in memory.", "`seen` is not kept in memory."])(
  "%s states no fact",
  async (sentence) => {
    expect((await read(SHOP + sentence)).resources).toEqual([]);
  },
);

test.each([
  ["The service runs on three instances.", 3],
  ["It is deployed as a single instance.", 1],
  ["Redis runs on three nodes.", undefined],
])("%s", async (sentence, instances) => expect((await read(SHOP + sentence)).instances).toBe(instances));

test.each([
  ["Deleting a product also deletes its orders.", "cascade"],
  ["A product cannot be deleted while it has orders.", "restrict"],
  ["When a product is deleted, its orders are not deleted.", "unstated"],
])("%s", async (sentence, onDelete) => {
  const { entities } = await read(SHOP + sentence);
  expect(entities.find(({ name }) => name === "orders").references).toMatchObject([{ onDelete }]);
});

test("a relay that is only mentioned is an operation that was not read", async () => {
  const flow = "## POST /orders\n\n1. Create the order.\n2. Insert a row into `outbox`.\n\nA worker drains the outbox.";
  expect((await read(SHOP + flow)).operations[1]).toMatchObject({
    name: "outbox relay",
    steps: [{ kind: "sql" }, { kind: "unread" }],
  });
});
