import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { inspector } from "../../src/audit/inspection.js";
import * as followOnWork from "../../src/explore/experiments/races/follow-on-work.js";
import { lookAlikesIn } from "../../src/explore/experiments/races/similar-rivals.js";
import { Lab } from "../../src/explore/prepared-design.js";
import { Budget } from "../../src/explore/search/budget.js";
import * as turnTaking from "../../src/explore/search/turn-taking.js";
import { designOf } from "../checks/auditing.js";
import { spyOnExport } from "../spying.js";
import { longTest, sampledEach } from "../tiers.js";

const SCHEMA = `
  CREATE TABLE tills (id int PRIMARY KEY, cash int NOT NULL);
  CREATE TABLE bins (id int PRIMARY KEY, units int NOT NULL);
  CREATE TABLE outbox (id serial PRIMARY KEY, target int NOT NULL);`;

const RELAY = {
  trigger: "poll",
  singleton: true,
  steps:
    "for SELECT id, target FROM outbox ORDER BY id:\n  publish first(id = :target)\n  DELETE FROM outbox WHERE id = :id",
};
const on = (queue, ...steps) => ({ trigger: { queue }, steps: steps.join("\n") });

const work = fc.constantFrom(
  "UPDATE tills SET cash = cash + 2 WHERE id = :id",
  "UPDATE tills SET cash = cash * 2 WHERE id = :id",
  "UPDATE tills SET cash = cash - 3 WHERE id = :id AND cash >= 3\nrequire rows = 1",
  "SELECT cash FROM tills WHERE id = :id\nUPDATE tills SET cash = :cash + 1 WHERE id = :id",
  "UPDATE bins SET units = units + 1 WHERE id = :id",
  "BEGIN\nUPDATE bins SET units = units - 1 WHERE id = :id AND units > 0\nrequire rows = 1\nUPDATE tills SET cash = cash + 1 WHERE id = :id\nCOMMIT",
  "BEGIN\nUPDATE tills SET cash = cash - 1 WHERE id = :id\nUPDATE bins SET units = units + 1 WHERE id = :id\nCOMMIT",
  "SELECT units FROM bins WHERE id = :id\nUPDATE tills SET cash = :units WHERE id = :id",
);

// Sound by themselves, though their steps do not show it.
const guardedWork = fc.constantFrom(
  "SELECT cash FROM tills WHERE id = :id\nrequire cash >= 3\nUPDATE tills SET cash = :cash - 3 WHERE id = :id AND cash = :cash\nrequire rows = 1",
  "UPDATE tills SET cash = cash + 2 WHERE id = :id\nrequire rows = 1\nUPDATE bins SET units = units + 3 WHERE id = :id",
);

const chain = fc.tuple(fc.constantFrom("line", "fork", "outbox"), work, work).map(([shape, one, other]) => ({
  send: {
    line: "publish first(id = :id)",
    fork: "publish first(id = :id)\npublish second(id = :id)",
    outbox: "INSERT INTO outbox (target) VALUES (:id)",
  }[shape],
  ...(shape === "outbox" && { relay: RELAY }),
  one: shape === "fork" ? on("first", one) : on("first", one, "publish second(id = :id)"),
  other: on("second", other),
}));

const rival = fc
  .tuple(work, fc.boolean())
  .map(([steps, isQueued]) =>
    isQueued ? { ask: "publish third(id = :id)", rival: on("third", steps) } : { rival: steps },
  );

/** Audits with the plan, and then with every overlap of every pair. */
async function bothWays(operations, schema = SCHEMA) {
  const design = await designOf({ schema, operations });
  const inspect = () => inspector(new Budget(), 2)(design);
  const planned = inspect();
  const spies = [
    spyOnExport(turnTaking, "takeTurns").mockReturnValue(false),
    spyOnExport(followOnWork, "frontOf").mockImplementation((_, operation) => operation),
    vi
      .spyOn(Object.getPrototypeOf(lookAlikesIn(planned.behaviour.lab)), "lineupsOf")
      .mockImplementation((_a, _b, _takesTurns, own) => own()),
  ];
  const whole = inspect();
  for (const spy of spies) spy.mockReset();
  return { planned, whole };
}

longTest("the races that are left out or only take turns hide no finding", async () => {
  const seen = { spared: 0, findings: 0 };
  const property = fc.asyncProperty(chain, rival, async (ours, theirs) => {
    const { planned, whole } = await bothWays({ ...ours, ...theirs });
    // A race that stands in may also show a flaw's mirror image, which is then covered.
    expect([...planned.ids]).toEqual(expect.arrayContaining([...whole.ids]));
    expect(planned.flaws).toHaveLength(whole.flaws.length);
    seen.spared += whole.behaviour.counts.races - planned.behaviour.counts.races;
    seen.findings += whole.flaws.length;
  });
  await fc.assert(property, { seed: 31, numRuns: 8, endOnFailure: true });
  expect(seen.spared).toBeGreaterThan(0);
  expect(seen.findings).toBeGreaterThan(0);
});

sampledEach(
  test,
  [
    ["a guarded amount", (n) => `UPDATE tills SET cash = cash - ${n} WHERE id = :id AND cash >= ${n}`],
    ["a value", (n) => `UPDATE tills SET cash = ${n} WHERE id = :id`],
  ],
  2,
)("rivals that differ only in names and in %s give the findings that racing them all does", async (_, steps) => {
  const operations = [2, 3, 5, 7].flatMap((n) => [
    [`send ${n}`, `publish jobs_${n}(id = :id)`],
    [`work ${n}`, on(`jobs_${n}`, steps(n))],
  ]);
  const { planned, whole } = await bothWays(Object.fromEntries(operations));
  expect(planned.ids).toEqual(whole.ids);
  expect(whole.flaws.length).toBeGreaterThan(0);
  expect(lookAlikesIn(planned.behaviour.lab).passedOver).toBeGreaterThan(0);
});

test("operations that are alike but for their tables and numbers each keep their findings", async () => {
  const tables = ["red", "green", "blue"];
  let passedOver = 0;
  const property = fc.asyncProperty(
    fc.array(fc.tuple(fc.oneof(work, guardedWork), fc.nat(2)), { minLength: 2, maxLength: 2 }),
    async (all) => {
      const schema = tables.map((name) => SCHEMA.replaceAll(/tills|bins|outbox/g, `${name}_$&`)).join("");
      const operations = tables.flatMap((name, at) =>
        all.map(([steps, step], index) => [
          `${name} ${index}`,
          steps.replaceAll(/tills|bins/g, `${name}_$&`).replaceAll(/[23]/g, (n) => Number(n) + at * step),
        ]),
      );
      const { planned, whole } = await bothWays(Object.fromEntries(operations), schema);
      expect(planned.ids).toEqual(whole.ids);
      passedOver += lookAlikesIn(planned.behaviour.lab).passedOver;
    },
  );
  await fc.assert(property, { seed: 32, numRuns: 8, endOnFailure: true });
  expect(passedOver).toBeGreaterThan(0);
});

test.each([
  ["one message", "publish first(id = :id)", false],
  ["two messages", "publish first(id = :id)\npublish first(id = 1)", true],
  ["one of two", "if :id = 1:\n  publish first(id = 1)\nif :id = 2:\n  publish first(id = 2)", false],
  ["either or both", "if :id = 1:\n  publish first(id = 1)\nif :to = 2:\n  publish first(id = 2)", true],
  ["a message in a loop", "for SELECT id AS till FROM tills:\n  publish first(id = :till)", true],
  ["a row of an outbox", "INSERT INTO outbox (target) VALUES (:id)", false],
  ["rows of an outbox", "INSERT INTO outbox (target) SELECT id FROM tills", true],
])("whether work fans out: %s", async (_, send, expected) => {
  const one = on("first", "UPDATE tills SET cash = 0 WHERE id = :id");
  const lab = new Lab(await designOf({ schema: SCHEMA, operations: { send, relay: RELAY, one } }), new Budget());
  expect(followOnWork.fansOut(lab)(lab.design.operations[0])).toBe(expected);
});
