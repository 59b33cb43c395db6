import { describe, expect, test } from "vitest";
import { exploreScenario } from "../../src/explore/scenario.js";
import { designOf } from "../checks/auditing.js";

const BINS = { fields: { id: "int primary key", n: "int not null check (n >= 0)" } };
const GIVEN = {
  bins: [
    { id: 1, n: 1 },
    { id: 2, n: 5 },
  ],
};
const REFUSED = "UPDATE bins SET n = -1 WHERE id = 1";

/** Each outcome as "endings | the bins' numbers | what was shown". `run` is the request, made `times` times. */
async function outcomesOf(steps, { times = 1, requests = Array(times).fill({ run: {} }), given, ...rest } = {}) {
  const design = await designOf({
    ...rest,
    entities: { bins: BINS, ...rest.entities },
    operations: { run: steps.join("\n"), ...rest.operations },
    scenarios: { test: { given: { ...GIVEN, ...given }, requests } },
  });
  const { complete, outcomes } = exploreScenario(design, design.scenarios[0]);
  expect(complete).toBe(true);
  const lines = outcomes.map(({ requests: endings, tables, shown }) => {
    const parts = [endings, tables.bins.map(({ n }) => n), shown.flatMap(Object.values)];
    return parts.flatMap((part) => (part.length > 0 ? [part.map(String).join(" ")] : [])).join(" | ");
  });
  return [...new Set(lines)].sort();
}

const setBin = (id, value) => `UPDATE bins SET n = ${value} WHERE id = ${id}`;
const indented = (...steps) => steps.map((step) => `  ${step}`);
const READ_THEN_ADD = ["SELECT n FROM bins WHERE id = 1", setBin(1, ":n + 1")];

describe("endings and branches", () => {
  test.each([
    ["reject", "rejected | 1 5"],
    ["fail", "failed | 1 5"],
    ["require NULL = 1", "rejected | 1 5"],
    [REFUSED, "failed | 1 5"],
    ["pass", "ok | 1 9"],
  ])("%s inside a transaction", async (step, outcome) => {
    expect(await outcomesOf(["BEGIN", setBin(2, 9), step, "COMMIT"])).toEqual([outcome]);
  });

  test("outside a transaction, earlier writes stand", async () => {
    expect(await outcomesOf([setBin(2, 9), "reject"])).toEqual(["rejected | 1 9"]);
  });

  test("return skips the rest, and a condition that is NULL takes the else", async () => {
    const branch = ["if n > 0:", "  return", "else:", `  ${setBin(2, 0)}`, setBin(1, 7)];
    expect(await outcomesOf(["SELECT n FROM bins WHERE id = 1", ...branch])).toEqual(["ok | 1 5"]);
    expect(await outcomesOf(["SELECT n FROM bins WHERE id = 3", ...branch])).toEqual(["ok | 7 0"]);
  });

  test("rows counts what the last statement matched, and let binds a value", async () => {
    expect(await outcomesOf(["UPDATE bins SET n = n", "let twice = rows * 2", 'show "x" = twice'])).toEqual([
      "ok | 1 5 | 4",
    ]);
  });
});

describe("try", () => {
  test.each(["catch:", "catch refused:"])("%s rolls back, runs, and goes on after the block", async (header) => {
    const attempt = ["try:", ...indented("BEGIN", setBin(2, 9), REFUSED, "COMMIT")];
    expect(await outcomesOf([...attempt, header, `  ${setBin(1, 3)}`, 'show "x" = 8'])).toEqual(["ok | 3 5 | 8"]);
  });

  test("a variable that was not reached is NULL", async () => {
    const steps = ["try:", ...indented(REFUSED, "let late = 1"), "catch:", "  pass", 'show "x" = late'];
    expect(await outcomesOf(steps)).toEqual(["ok | 1 5 | null"]);
  });

  test("a rejection is not caught", async () => {
    expect(await outcomesOf(["try:", "  require 1 = 2", "catch:", `  ${setBin(1, 3)}`])).toEqual(["rejected | 1 5"]);
  });

  test("a failure in a catch reaches the outer one", async () => {
    const inner = indented("try:", `  ${REFUSED}`, "catch:", `  ${REFUSED}`, setBin(1, 3));
    expect(await outcomesOf(["try:", ...inner, "catch:", `  ${setBin(2, 0)}`])).toEqual(["ok | 1 0"]);
  });
});

describe("parallel", () => {
  test("runs its steps in any order", async () => {
    const steps = ["parallel:", ...indented(setBin(2, "n + 1"), setBin(2, "n * 2"))];
    expect(await outcomesOf(steps)).toEqual(["ok | 1 11", "ok | 1 12"]);
  });

  test("runs the others when one fails, and then fails", async () => {
    const steps = ["parallel:", ...indented(REFUSED, setBin(2, 9)), setBin(1, 3)];
    expect(await outcomesOf(steps)).toEqual(["failed | 1 9"]);
  });
});

describe("resources", () => {
  const resources = { count: { in: "cache", initial: 0 }, map: { in: "cache" } };
  const NEXT = ["get seen = count", "set count = seen + 1"];

  test("another request can come between a get and a set, unless they are atomic", async () => {
    const options = { resources, times: 2 };
    const inTurn = ["ok ok | 1 5 | 0 1", "ok ok | 1 5 | 1 0"];
    expect(await outcomesOf([...NEXT, 'show "x" = seen'], options)).toEqual(["ok ok | 1 5 | 0 0", ...inTurn]);
    expect(await outcomesOf(["atomic:", ...indented(...NEXT), 'show "x" = seen'], options)).toEqual(inTurn);
  });

  test("set if absent has one winner", async () => {
    expect(await outcomesOf(["set map[1] = 1 if absent", "require rows = 1"], { resources, times: 2 })).toEqual([
      "ok rejected | 1 5",
      "rejected ok | 1 5",
    ]);
  });

  test.each([
    ["pass", "2 4"],
    ["add 1 to map[1, 2]", "3 4"],
    ["remove map[1, 2]", "null 4"],
    ["clear map", "null null"],
  ])("keys of two parts, after %s", async (step, shown) => {
    const reads = ["get a = map[1, 2]", "get b = map[2, 1]", 'show "a" = a', 'show "b" = b'];
    const steps = ["add 2 to map[1, 2]", "set map[2, 1] = 4", step, ...reads];
    expect(await outcomesOf(steps, { resources })).toEqual([`ok | 1 5 | ${shown}`]);
  });

  test("each instance has its own memory", async () => {
    const steps = ["add 1 to count", "get seen = count", 'show "x" = seen'];
    const options = { resources: { count: { in: "memory" } }, times: 2 };
    expect(await outcomesOf(steps, options)).toEqual(["ok ok | 1 5 | 1 1"]);
  });
});

describe("loops", () => {
  test("a query is read once, and the block runs for each row", async () => {
    const steps = ["for SELECT id, n FROM bins ORDER BY id:", "  INSERT INTO bins (id, n) VALUES (:id + 2, :n * 10)"];
    expect(await outcomesOf(steps)).toEqual(["ok | 1 5 10 50"]);
  });

  test("no row, no pass", async () => {
    expect(await outcomesOf(["for SELECT id FROM bins WHERE n > 9:", "  fail"])).toEqual(["ok | 1 5"]);
  });

  test("a map gives each key and value", async () => {
    const steps = ["for bin, extra in map:", `  ${setBin(":bin", "n + :extra")}`];
    const options = { resources: { map: { in: "cache" } }, given: { map: { 1: 10, 2: 20 } } };
    expect(await outcomesOf(steps, options)).toEqual(["ok | 11 25"]);
  });
});

describe("locks", () => {
  const RACY = ["ok ok | 2 5", "ok ok | 3 5"];

  test.each([
    ["cache", 2, ["ok ok | 3 5"]],
    ["memory", 1, ["ok ok | 3 5"]],
    ["memory", 2, RACY],
  ])("a lock in %s on %i instances", async (place, instances, outcomes) => {
    const options = { resources: { gate: { in: place } }, instances, times: 2 };
    expect(await outcomesOf(["lock gate[1]", ...READ_THEN_ADD], options)).toEqual(outcomes);
  });

  test("a lock covers only its key, and only until it is released", async () => {
    const resources = { gate: { in: "cache" } };
    const requests = [{ run: { k: 1 } }, { run: { k: 2 } }];
    expect(await outcomesOf(["lock gate[:k]", ...READ_THEN_ADD], { resources, requests })).toEqual(RACY);
    const released = ["lock gate[1]", "unlock gate[1]", ...READ_THEN_ADD];
    expect(await outcomesOf(released, { resources, times: 2 })).toEqual(RACY);
  });
});

describe("calls", () => {
  const externals = {
    charge: { effect: "payment", undo: "refund" },
    refund: { effect: "payment" },
    lookup: { effect: "none", reports: "charge" },
    weigh: { effect: "none", returns: [3, 4] },
  };

  test.each([
    [[], false],
    [["call charge(1)"], true],
    [["call charge(2)"], false],
    [["call charge(1)", "call refund(1)"], false],
    [["call charge(1)", "call refund(2)"], true],
    [["call refund(1)", "call charge(1)"], true],
    [["call charge(1)", "call charge(1)", "call refund(1)"], true],
    [["call charge(1) key 7", "call charge(1) key 7", "call refund(1)"], false],
    [["call charge(1) key 7", "call charge(1) key 8", "call refund(1)"], true],
  ])("after %j, a charge stands: %s", async (calls, stands) => {
    const steps = [...calls, "call stands = lookup(1)", 'show "x" = stands'];
    expect(await outcomesOf(steps, { externals })).toEqual([`ok | 1 5 | ${stands}`]);
  });

  test("each answer is tried", async () => {
    const steps = ["call weight = weigh(1)", setBin(1, ":weight")];
    expect(await outcomesOf(steps, { externals })).toEqual(["ok | 3 5", "ok | 4 5"]);
  });
});

describe("stores", () => {
  test("a transaction covers only its first statement's store", async () => {
    const steps = ["BEGIN", "INSERT INTO far (id) VALUES (1)", setBin(2, 9), "reject"];
    const far = { fields: { id: "int primary key" } };
    expect(await outcomesOf(steps, { entities: { far } })).toEqual(["rejected | 1 5"]);
    expect(await outcomesOf(steps, { entities: { far: { ...far, store: "other" } } })).toEqual(["rejected | 1 9"]);
  });
});

describe("queues", () => {
  const consumer = (steps) => ({ trigger: { queue: "changed" }, steps });
  const operations = { store: consumer(setBin(1, ":value")) };
  const EITHER = ["ok | 7 5", "ok | 8 5"];

  test.each([
    [{}, EITHER],
    [{ ordered: true }, ["ok | 8 5"]],
    [{ ordered_by: "topic" }, ["ok | 8 5"]],
    [{ ordered_by: "value" }, EITHER],
  ])("delivery with %j", async (changed, outcomes) => {
    const steps = [7, 8].map((value) => `publish changed(topic = 1, value = ${value})`);
    expect(await outcomesOf(steps, { queues: { changed }, operations })).toEqual(outcomes);
  });

  test("a rollback does not take a message back, and every consumer gets it", async () => {
    const both = { ...operations, copy: consumer(setBin(2, ":value")) };
    const steps = ["BEGIN", "publish changed(value = 7)", "reject"];
    expect(await outcomesOf(steps, { queues: { changed: {} }, operations: both })).toEqual(["rejected | 7 7"]);
  });
});
