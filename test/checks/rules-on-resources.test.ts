import { expect, test } from "vitest";
import { reportOn } from "./auditing.js";

const broken = async (design) =>
  (await reportOn(design)).findings
    .filter(({ rule }) => rule === "invariant-violation" || rule === "unmet-expectation")
    .map(({ message }) => message.replace(/.*(for good:|in the end) /, ""));

const counted = {
  when: "settled",
  never: `SELECT key FROM "post:fans" f WHERE (SELECT count(*) FROM "post:fans" g WHERE g.key = f.key)
    <> coalesce((SELECT value FROM "post:count" c WHERE c.key = f.key), 0)`,
};
const liking = (steps) => ({ invariants: { counted }, operations: { like: steps.join("\n") } });

test("an invariant over keys of Redis sees a crash between two commands", async () => {
  const steps = ["redis added = SADD post:{id}:fans {user}", "redis INCRBY post:{id}:count {added}"];
  expect(await broken(liking(steps))).toHaveLength(1);
  expect(await broken(liking(["atomic:", ...steps.map((step) => `  ${step}`)]))).toEqual([]);
});

test("an invariant joins a table with a resource, which only one of the operations touches", async () => {
  const design = (last) => ({
    entities: { users: { fields: { id: "int primary key" }, fed_by: "sign-up" } },
    resources: { sessions: { in: "storage" } },
    invariants: {
      live: { when: "settled", never: "SELECT key FROM sessions WHERE key NOT IN (SELECT id FROM users)" },
    },
    operations: { open: `${last}\nset sessions[:id] = 1` },
  });
  expect(await broken(design("pass"))).toEqual([
    expect.stringMatching(/^sessions\[\d+\] has no matching row in users/),
  ]);
  expect(await broken(design("SELECT id FROM users WHERE id = :id\nrequire rows = 1"))).toEqual([]);
});

const scenario = (never) => ({
  resources: { total: { in: "storage", initial: 4 }, seen: { in: "storage" } },
  operations: { buy: "redis DECR stock:{sku}\nset seen[:sku, 'mon'] = 2\nredis HSET job:{sku} state new tries 1" },
  scenarios: { it: { given: { "stock:7": 0 }, in_turn: true, requests: [{ buy: { sku: 7 } }], never } },
});

test.each([
  ["SELECT key FROM stock WHERE value < 0", ["stock[7] has value = -1."]],
  ["SELECT key FROM stock WHERE value > 0", []],
  ["SELECT * FROM seen WHERE key2 = 'mon'", ["seen[7, 'mon'] exists."]],
  ["SELECT value FROM total WHERE value <> 5", ["total has value = 4 instead of 5."]],
  ["SELECT key FROM job.state WHERE value = 'new'", ["job.state[7] has value = 'new'."]],
])("a scenario asks %s", async (never, texts) => {
  expect(await broken(scenario(never))).toEqual(texts);
});

test.each([
  [scenario("SELECT key FROM stok"), /`stok` is neither a table nor a resource/],
  [scenario("SELECT amount FROM stock"), /amount/],
])("a query that could never return a row is refused", async (design, message) => {
  await expect(reportOn(design)).rejects.toThrow(message);
});

test.each([
  ["SELECT key FROM stock", /add `when: settled`/],
  [{ when: "settled", never: "SELECT amount FROM stock" }, /amount/],
])("an invariant that cannot be asked keeps the design from passing", async (it, reason) => {
  const { unread, shortfalls } = await reportOn({ ...scenario(undefined), invariants: { it } });
  expect(unread.map((each) => each.reason)).toEqual([expect.stringMatching(reason)]);
  expect(shortfalls).not.toEqual([]);
});
