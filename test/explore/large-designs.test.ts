/** A large design hides no flaw that a small one shows, and a row that is far along gets its races. */
import { expect, test, vi } from "vitest";
import { inspector } from "../../src/audit/inspection.js";
import { crowdIn } from "../../src/explore/experiments/races/crowded-rivals.js";
import { Lab } from "../../src/explore/prepared-design.js";
import { Budget } from "../../src/explore/search/budget.js";
import { designOf } from "../checks/auditing.js";
import { longTest, sampledEach } from "../tiers.js";

const ONE = "require rows = 1";
const SHARED = `
  CREATE TABLE wallets (id int PRIMARY KEY, credit int NOT NULL DEFAULT 0);
  CREATE TABLE tills (id int PRIMARY KEY, cash int NOT NULL DEFAULT 0);
  CREATE TABLE trail (id serial PRIMARY KEY, what text NOT NULL);`;
const SPEND = ["UPDATE wallets SET credit = credit - :price WHERE id = :wallet_id AND credit >= :price", ONE];
const BANK = "UPDATE tills SET cash = cash + :price WHERE id = :till_id";

const ENDINGS = {
  sound: [...SPEND, BANK],
  "lost-update": [
    "SELECT cash FROM tills WHERE id = :till_id",
    "UPDATE tills SET cash = :cash + :price WHERE id = :till_id",
  ],
  deadlock: [BANK, ...SPEND],
  "double-spend": [
    "SELECT credit FROM wallets WHERE id = :wallet_id",
    "require credit >= price",
    "UPDATE wallets SET credit = credit - :price WHERE id = :wallet_id",
  ],
};

/** Lines of jobs that share wallets, tills and a trail. Only the last step of the last line has this `ending`. */
function workshop(lines, ending) {
  const operations = {
    open: "INSERT INTO wallets (id) VALUES (:id) ON CONFLICT DO NOTHING",
    earn: `UPDATE wallets SET credit = credit + 3 WHERE id = :id\n${ONE}`,
  };
  const tables = Array.from({ length: lines }, (_, line) => `jobs_${line}`);
  for (const [line, jobs] of tables.entries()) {
    const move = (from, to, ...steps) =>
      [
        "BEGIN",
        `UPDATE ${jobs} SET status = '${to}', due = now() + interval '1 day' WHERE id = :id AND status = '${from}' RETURNING wallet_id, till_id, price`,
        ONE,
        ...steps,
        `INSERT INTO trail (what) VALUES ('${to}')`,
        "COMMIT",
      ].join("\n");
    Object.assign(operations, {
      [`bring ${line}`]: `require :price > 0\nINSERT INTO ${jobs} (wallet_id, till_id, price) VALUES (:wallet, :till, :price)`,
      [`check ${line}`]: move("new", "checked"),
      [`deposit ${line}`]: move("checked", "agreed", ...ENDINGS.sound),
      [`mend ${line}`]: move("agreed", "mended"),
      [`tip ${line}`]: `UPDATE tills SET cash = cash + ${line + 1} WHERE id = :till`,
      [`collect ${line}`]: move("mended", "collected", ...ENDINGS[line === lines - 1 ? ending : "sound"]),
    });
  }
  const schemaOf = (jobs) => `
    CREATE TABLE ${jobs} (id serial PRIMARY KEY, wallet_id int NOT NULL REFERENCES wallets ON DELETE RESTRICT,
      till_id int NOT NULL REFERENCES tills ON DELETE RESTRICT, price int NOT NULL, due timestamp, status text NOT NULL DEFAULT 'new');`;
  return { schema: SHARED + tables.map(schemaOf).join(""), operations };
}

const inspect = async (data) => inspector(new Budget(), 2)(await designOf(data));

const rulesOf = ({ flaws }) =>
  flaws.filter(({ severity }) => ["critical", "high"].includes(severity)).map(({ rule }) => rule.id);

sampledEach(
  test,
  ["lost-update", "deadlock", "double-spend"].flatMap((rule) => [1, 9].map((lines) => [rule, lines])),
  3,
)("a %s at the end of a workflow is found among %i lines", async (rule, lines) => {
  const found = await inspect(workshop(lines, rule));

  expect(rulesOf(found)).toContain(rule);
  expect([found.behaviour.cuts, found.behaviour.unreached]).toEqual([[], []]);
});

test("twice the lines on shared tables take about twice the races", async () => {
  const [small, large] = [await inspect(workshop(9, "sound")), await inspect(workshop(18, "sound"))];

  expect([rulesOf(large), large.behaviour.cuts, large.behaviour.unreached]).toEqual([[], [], []]);
  expect(large.behaviour.counts.races).toBeLessThan(small.behaviour.counts.races * 2.5);
});

longTest(
  "one rival of each kind gives the findings that racing them all does, also at the end of a workflow",
  async () => {
    for (const ending of ["lost-update", "deadlock", "double-spend"]) {
      const planned = await inspect(workshop(9, ending));
      const crowd = crowdIn(planned.behaviour.lab);
      const spy = vi.spyOn(Object.getPrototypeOf(crowd), "lineupsOf").mockImplementation((_a, _b, own) => own());
      const whole = await inspect(workshop(9, ending));
      spy.mockRestore();
      expect(crowd.passedOver).toBeGreaterThan(0);
      expect(planned.ids).toEqual(whole.ids);
    }
  },
);

const EITHER_WAY =
  "if rows = 1:\n  UPDATE dues SET paid = 1 WHERE id = :id\nelse:\n  UPDATE dues SET paid = -1 WHERE id = :id";

test.each([
  ["always deals with its row", EITHER_WAY, []],
  ["commits the charge before it marks its row", `COMMIT\nBEGIN\n${EITHER_WAY}`, ["charge"]],
  ["leaves its row for later", "if rows = 1:\n  UPDATE dues SET paid = 1 WHERE id = :id", ["charge"]],
  ["stops at an empty wallet", `${ONE}\nUPDATE dues SET paid = 1 WHERE id = :id`, ["charge"]],
])("what a write to a wallet sets off, where the poll that charges it %s", async (_, rest, expected) => {
  const steps = `BEGIN\nSELECT id, wallet_id, price FROM dues WHERE paid = 0 LIMIT 1\n${ONE}\n${SPEND[0]}\n${rest}\nCOMMIT`;
  const design = await designOf({
    schema: `${SHARED} CREATE TABLE dues (id int PRIMARY KEY, wallet_id int, price int, paid int);`,
    operations: { earn: "UPDATE wallets SET credit = credit + 3 WHERE id = :id", charge: { trigger: "poll", steps } },
  });
  const { conflicts } = new Lab(design, new Budget());

  expect(conflicts.downstreamOf(design.operations[0]).map(({ name }) => name)).toEqual(expected);
});
