import { describe, expect, test } from "vitest";
import { eventsOf } from "../../src/explore/observed/trail.js";
import { Lab } from "../../src/explore/prepared-design.js";
import { runOperation } from "../../src/explore/run.js";
import { Budget } from "../../src/explore/search/budget.js";
import { trailFrom } from "../../src/explore/search/search.js";
import { worldOf } from "../../src/explore/start/data/world.js";
import { parameterDimensions } from "../../src/explore/start/paths/parameter-choices.js";
import { Machine } from "../../src/simulate/machine.js";
import { printSteps } from "../../src/write/steps.js";
import { designOf, reportOn } from "../checks/auditing.js";

const schema = "CREATE TABLE items (id int PRIMARY KEY, sold int NOT NULL CHECK (sold < 9))";
const tables = { items: [1, 2, 3].map((id) => ({ id, sold: 0 })) };

/** What the request shows, how it ends, and what it leaves sold. */
async function runOf(steps, params = {}) {
  const machine = new Machine(await designOf({ schema, operations: { run: steps.join("\n") } }));
  const start = trailFrom(worldOf(machine, { tables, resources: {} }));
  const trail = runOperation(machine, start, machine.design.operations[0], params);
  const events = eventsOf(trail);
  return {
    shown: events.flatMap((event) => (event.kind === "show" ? [event.value] : [])),
    ending: events.find(({ kind }) => kind === "end").ending,
    sold: trail.world.database.committed.rows("items").map(({ values }) => values.sold),
  };
}

describe("a list", () => {
  const lines = JSON.stringify([
    { id: 3, n: 1 },
    { id: 1, n: 2 },
  ]);

  test("is run over in its own order, or sorted", async () => {
    const loop = (order) => runOf([`for line in :lines${order}:`, '  show "id" = line.id'], { lines });
    expect((await loop("")).shown).toEqual([3, 1]);
    expect((await loop(" ORDER BY line.id")).shown).toEqual([1, 3]);
  });

  test("has fields in SQL, with or without a colon", async () => {
    const { sold } = await runOf(["for line in :lines:", "  UPDATE items SET sold = line.n WHERE id = :line.id"], {
      lines,
    });
    expect(sold).toEqual([2, 0, 1]);
  });

  test.each([
    ["id = ANY(:ids)", "[3,1,1]", [1, 0, 1]],
    ["id IN (:ids)", "[]", [0, 0, 0]],
    ["id <> ALL(:ids)", "[2]", [1, 0, 1]],
    ["id IN (:ids)", 2, [0, 1, 0]],
  ])("is searched by %s with %s", async (where, ids, sold) => {
    expect((await runOf([`UPDATE items SET sold = 1 WHERE ${where}`], { ids })).sold).toEqual(sold);
  });

  test("is tried empty, repeated and in both orders", async () => {
    const design = await designOf({
      schema,
      operations: { run: "for id in :ids:\n  DELETE FROM items WHERE id = :id" },
    });
    const [{ values }] = parameterDimensions(new Lab(design, new Budget()), design.operations[0]);
    expect(values({ tables, resources: {} })).toEqual(
      expect.arrayContaining(["[]", "[1]", "[1,1]", "[1,2]", "[2,1]", "[4]"]),
    );
  });
});

describe("retry", () => {
  const counting = ["let n = 0", "retry 2:", "  let n = n + 1", '  show "try" = n'];

  test("rolls back and runs again when a step fails", async () => {
    const steps = [
      ...counting,
      "  BEGIN",
      "  UPDATE items SET sold = sold + 1 WHERE id = 1",
      "  UPDATE items SET sold = 10 - :n WHERE id = 2",
      "  COMMIT",
    ];
    expect(await runOf(steps)).toEqual({ shown: [1, 2], ending: "ok", sold: [1, 8, 0] });
  });

  test("fails when its tries run out, as a refusal where the last try was one", async () => {
    expect(await runOf([...counting, "  again"])).toMatchObject({ shown: [1, 2, 3], ending: "failed" });
    const caught = ["try:", "  retry 1:", "    UPDATE items SET sold = 9", "catch refused:", "  reject"];
    expect((await runOf(caught)).ending).toBe("rejected");
  });

  test("keeps, on `again`, a transaction that stands around it", async () => {
    const steps = [
      "BEGIN",
      "UPDATE items SET sold = 1 WHERE id = 1",
      ...counting,
      "  if n < 2:",
      "    again",
      "COMMIT",
    ];
    expect((await runOf(steps)).sold).toEqual([1, 0, 0]);
  });
});

describe("while", () => {
  const upTo = (limit) => [
    "let n = 0",
    `while n < ${limit}:`,
    "  let n = n + 1",
    "UPDATE items SET sold = :n WHERE id = 1",
  ];

  test("goes round until its condition fails", async () => {
    expect((await runOf(upTo(5))).sold).toEqual([5, 0, 0]);
  });

  test("is never passed where every run needs more laps than are explored", async () => {
    const { verdict, findings, checks } = await reportOn({ schema, operations: { run: upTo(6).join("\n") } });
    expect([verdict, findings]).toEqual(["incomplete", []]);
    expect(checks.flatMap(({ gaps }) => gaps).join()).toMatch(/`while n < 6:`.* within 5 laps/);
  });
});

test("these blocks are written back as they were read", async () => {
  const steps = [
    ...["retry 3:", "  for line in :lines ORDER BY line.id:", "    DELETE FROM items WHERE id = :line.id"],
    ...["  while :more:", "    SELECT id FROM items WHERE id = ANY(:ids)", "    again"],
  ].join("\n");
  const [operation] = (await designOf({ schema, operations: { run: steps } })).operations;
  expect(printSteps(operation.steps, "postgres")).toBe(steps);
});

test.each([
  ["again", /no `retry`/],
  ["retry:\n  pass", /how often/],
  ["retry 0:\n  pass", /above zero/],
  ["while true:\n  pass", /never ends/],
  ["for x in 5:\n  pass", /no list/],
  ["for x in :xs ORDER BY y:\n  pass", /ORDER BY x/],
])("%j is refused with its mend", async (run, complaint) => {
  const { problems } = await designOf({ operations: { run } }).catch((error) => error);
  expect(`${problems[0].message} ${problems[0].mend}`).toMatch(complaint);
});
