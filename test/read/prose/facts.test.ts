import { expect, test } from "vitest";
import { audit } from "../../../src/audit/audit.js";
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

test("a relay that is only mentioned is listed, and is not reported as missing", async () => {
  const flow = "## POST /orders\n\n1. Create the order.\n2. Insert a row into `outbox`.\n\n";
  const rulesIn = async (text) => audit(await read(SHOP + text)).findings.map(({ rule }) => rule);
  const told = `${flow}A worker drains the outbox.`;
  expect(await read(SHOP + told)).toMatchObject({ operations: [{}], unread: [{ mayGuard: "worker" }] });
  expect(await rulesIn(told)).not.toContain("unwired-sync");
  expect(await rulesIn(flow)).toContain("unwired-sync");
});
