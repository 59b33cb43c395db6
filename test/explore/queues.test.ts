import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { audit } from "../../src/audit/audit.js";
import { exploreScenario } from "../../src/explore/scenario.js";
import { readDesign } from "../../src/read/index.js";
import { printDesign } from "../../src/write/yaml.js";
import { designOf } from "../checks/auditing.js";
import { testRuns } from "../tiers.js";

const SCHEMA = "CREATE TABLE log (id serial PRIMARY KEY, said int); CREATE TABLE bins (id int PRIMARY KEY, n int);";
const GIVEN = { bins: [{ id: 1, n: 0 }] };
const NOTE = "INSERT INTO log (said) VALUES (:a)";

/** What the consumer has noted, for each way that one request and its messages can go. */
async function logsOf(queue, sender, consumer, { batch, ...others } = {}) {
  const design = await designOf({
    schema: SCHEMA,
    resources: { marks: { in: "storage" } },
    queues: { work: queue },
    operations: {
      send: sender.join("\n"),
      handle: { trigger: { queue: "work", ...(batch && { batch }) }, steps: consumer.join("\n") },
      ...others,
    },
    scenarios: { run: { given: GIVEN, requests: [{ send: {} }] } },
  });
  const { complete, outcomes } = exploreScenario(design, design.scenarios[0]);
  expect(complete).toBe(true);
  return [
    ...new Set(
      outcomes.map(({ tables }) =>
        (tables.log ?? [])
          .map(({ said }) => said)
          .sort()
          .join(""),
      ),
    ),
  ].sort();
}

const BOTH = ["publish work(a = 1, key = 0)", "publish work(a = 2, key = 0)"];
const FIRST_TIME = ["set marks[:a] = 1 if absent"];

describe("a broker", () => {
  test("delivers again what was not acknowledged, and nothing that was", async () => {
    const once = ["publish work(a = 1)"];
    expect(await logsOf({}, once, [NOTE, ...FIRST_TIME, "if rows = 0:", "  ack"])).toEqual(["11"]);
    expect(await logsOf({}, once, ["ack", NOTE, "fail"])).toEqual(["1"]);
  });

  test("with offsets, lets an acknowledgement pass an earlier message", async () => {
    const skipping = [...FIRST_TIME, "if rows = 0 OR :a = 2:", `  ${NOTE}`, "  ack"];
    expect(await logsOf({ ordered: true }, BOTH, skipping)).toEqual(["12"]);
    expect(await logsOf({ commits: "offset" }, BOTH, skipping)).toEqual(["12", "2"]);
  });

  test("gives up after the last delivery, and hands the fields to the dead-letter queue", async () => {
    const bury = { trigger: { queue: "dead" }, steps: "INSERT INTO log (said) VALUES (:a + 5)" };
    const queue = { max_deliveries: 2, dead_letter: "dead" };
    expect(await logsOf(queue, ["publish work(a = 1)"], [NOTE, "fail"], { bury })).toEqual(["116"]);
  });

  test("drops a publish for as long as its key says", async () => {
    // The first job has started before the second is published, and ends only after that.
    const sender = [BOTH[0], "get began = marks[1]", "require began = 1", BOTH[1], "get ended = marks[9]"];
    const all = [...sender, "if ended IS NULL:", "  INSERT INTO log (said) VALUES (0)"];
    const consumer = [...FIRST_TIME, NOTE, "set marks[9] = 1"];
    expect(await logsOf({ unique_by: "key" }, all, consumer)).not.toContain("012");
    expect(await logsOf({ unique_by: "key" }, all, consumer)).toContain("01");
    expect(await logsOf({ unique_by: "key", unique_until: "started" }, all, consumer)).toContain("012");
    expect(await logsOf({ unique_by: "key", unique_until: "started" }, all, consumer)).not.toContain("01");
  });

  test("cancels what waits, and nothing that has been handed over", async () => {
    const sender = [...BOTH, "cancel work(a = 1)", "INSERT INTO log (said) VALUES (:rows + 7)"];
    expect(await logsOf({}, sender, [NOTE])).toEqual(["127", "28"]);
  });

  test("hands over a batch, which one return ends", async () => {
    const loop = ["for message in batch:", "  INSERT INTO log (said) VALUES (message.a)", "  return"];
    expect(await logsOf({ ordered: true }, BOTH, loop, { batch: true })).toEqual(["1", "12"]);
  });

  test("delivers no earlier than it was told, with the clock and the lifetimes moved on", async () => {
    const sender = [
      "set marks[1] = 1 for 5m",
      "set marks[2] = 2 for 1h",
      "publish work(a = 7, due = now() + INTERVAL '10 minutes') after 10m",
    ];
    const consumer = ["get short = marks[1]", "get long = marks[2]", "require short IS NULL AND now() >= :due"];
    expect(await logsOf({}, sender, [...consumer, "INSERT INTO log (said) VALUES (:long)"])).toEqual(["2"]);
  });
});

const SENDS = [
  "publish work(a = :a, b = :b)",
  "publish work(a = :b, b = :a)",
  "publish work(a = :a, b = :b) after 5m",
  "cancel work(a = :b)",
  "UPDATE bins SET n = :b WHERE id = 1",
  "set marks[:a] = :b if absent for 1m",
  "add 1 to marks[:a] returning sum\nif sum = 1:\n  expire marks[:a] after 10m",
];
const HANDLES = [
  "ack",
  "ack",
  "UPDATE bins SET n = n * 2 + :a WHERE id = 1",
  "SELECT n FROM bins WHERE id = 1\nUPDATE bins SET n = :n + :b WHERE id = 1",
  "get mark = marks[:a]\nrequire mark IS NULL",
  "set marks[:b] = :a if absent\nif rows = 1:\n  fail",
];
const QUEUES = [
  {},
  { ordered_by: "a" },
  { ordered_by: "a", redelivered_after: "30s" },
  { ordered: true, max_deliveries: 1 },
  { max_deliveries: 2, dead_letter: "dead" },
  { ordered_by: "a", commits: "offset" },
  { unique_by: "a" },
  { unique_by: "a", unique_until: "started" },
];
const some = (phrases) =>
  fc.array(fc.constantFrom(...phrases), { minLength: 1, maxLength: 2 }).map((steps) => steps.join("\n"));
const randomDesign = fc
  .tuple(some(SENDS), some(HANDLES), fc.constantFrom(...QUEUES), fc.nat(4), fc.constantFrom([1, 2], [2, 1], [1, 1]))
  .map(([send, handle, queue, batches, [a, b]]) => ({
    schema: SCHEMA,
    resources: { marks: { in: "cache" } },
    queues: { work: queue },
    operations: {
      send: `${send}\n${SENDS[0]}`,
      handle: {
        trigger: { queue: "work", ...(batches === 0 && { batch: true }) },
        steps: batches === 0 ? `for message in batch:\n${handle.replace(/^/gm, "  ")}` : handle,
      },
    },
    scenarios: { race: { given: GIVEN, requests: [{ send: { a: 1, b: 2 } }, { send: { a, b } }] } },
  }))
  .map(stringify);

function canonical({ requests, tables, resources }) {
  return JSON.stringify([requests, tables.bins, resources.marks?.map(({ key, value }) => `${key}=${value}`).sort()]);
}

testRuns(
  "the reduced search finds the same outcomes",
  { quick: 5, all: Number(process.env.LOGIC_AUDIT_ORACLE_RUNS ?? 25) },
  async (runs) => {
    const states = { reduced: 0, unreduced: 0 };
    const property = fc.asyncProperty(randomDesign, async (text) => {
      const design = await designOf(text);
      const whole = exploreScenario(design, design.scenarios[0], { unreduced: true, maxStates: 3000 });
      fc.pre(whole.complete);
      const reduced = exploreScenario(design, design.scenarios[0]);
      expect(new Set(reduced.outcomes.map(canonical))).toEqual(new Set(whole.outcomes.map(canonical)));
      states.reduced += reduced.states;
      states.unreduced += whole.states;
    });
    await fc.assert(property, { seed: 18, ...runs });
    expect(states.reduced).toBeLessThan(states.unreduced);
  },
);

testRuns("a design that is written back reads the same", { quick: 8, all: 25 }, async (runs) => {
  const withoutPlaces = ({ queues, operations }) =>
    JSON.parse(
      JSON.stringify([queues, operations], (key, value) => (["span", "inferred"].includes(key) ? undefined : value)),
    );
  const property = fc.asyncProperty(randomDesign, async (text) => {
    const design = await designOf(text);
    expect(withoutPlaces(await designOf(printDesign(design)))).toEqual(withoutPlaces(design));
  });
  await fc.assert(property, { seed: 18, ...runs });
});

test.each([
  ["operations: {run: ack}", "run has no message to acknowledge"],
  ["operations: {run: {trigger: {queue: q}, steps: 'for m in batch: pass'}}", "run is given no batch"],
  ["operations: {run: {trigger: {queue: q, batch: true}, steps: call x(:a)}}", "never goes through it"],
  ["operations: {run: {trigger: {queue: q, batch: true}, steps: [call x(:a), 'for m in batch: ack']}}", "whole batch"],
  ["operations: {run: publish q(a = 1) after 5}", "Expected a duration"],
  ["queues: {q: {dead_letter: r}}", "Nothing says when"],
  ["queues: {q: {dead_letter: q, max_deliveries: 1}}", "its own dead-letter queue"],
  ["queues: {q: {unique_until: started}}", "what makes two messages"],
  ["queues: {q: {redelivered_after: 30}}", "has no unit"],
  ["{queues: {q: {unique_by: key}}, operations: {run: publish q(id = 1)}}", "No message of q has the field `key`"],
])("%s is refused", async (text, message) => {
  const error = await readDesign(text, "design.yaml").catch((thrown) => thrown);
  expect(error.problems.map((problem) => problem.message).join()).toContain(message);
});

describe("the question about a timeout", () => {
  const SEATS = "CREATE TABLE seats (id int PRIMARY KEY, status text NOT NULL DEFAULT 'free', buyer int);";
  const hold = "UPDATE seats SET status = 'held', buyer = :buyer WHERE id = :id AND status = 'free'\nrequire rows = 1";
  const buy = "UPDATE seats SET status = 'sold' WHERE id = :id AND status = 'held'\nrequire rows = 1";
  const free = "UPDATE seats SET status = 'free' WHERE id = :id AND status = 'held'";
  const askedOf = async (design) =>
    audit(await designOf(design)).questions.flatMap(({ id }) => (id.startsWith("timeout:") ? id : []));

  test("is asked of a state that only a caller ends", async () => {
    expect(await askedOf({ schema: SEATS, operations: { hold, buy, free } })).toEqual(["timeout:seats:status:held"]);
  });

  test("is not asked where a delayed message ends it", async () => {
    const operations = {
      hold: `${hold}\npublish over(id = :id) after 10m`,
      buy,
      free: { trigger: { queue: "over" }, steps: free },
    };
    expect(await askedOf({ schema: SEATS, operations })).toEqual([]);
  });

  test.each([
    ["", ["timeout:holds"]],
    [" for 10m", []],
  ])("of an entry that is set%s", async (lifetime, ids) => {
    const operations = {
      hold: `set holds[:seat] = 1 if absent${lifetime}\nrequire rows = 1`,
      free: "remove holds[:seat]",
    };
    expect(await askedOf({ resources: { holds: { in: "storage" } }, operations })).toEqual(ids);
  });
});
