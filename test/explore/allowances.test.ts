import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { audit } from "../../src/audit/audit.js";
import { observe } from "../../src/explore/behaviour.js";
import { EXCUSED } from "../../src/explore/outcome/excused-differences.js";
import { IGNORED } from "../../src/explore/outcome/ignored-state.js";
import {
  ANY_ROW,
  BATCH,
  CHORE,
  CLIENT_KEY,
  CONTEST,
  DROPPED,
  FALLBACK,
  HANDED_ON,
  NEXT_RUN,
  STOPPED,
  WATCHER,
} from "../../src/explore/outcome/run-allowances.js";
import { Budget } from "../../src/explore/search/budget.js";
import { printDesign } from "../../src/write/yaml.js";
import { designOf, flawsOn, isSerious, reportOn } from "../checks/auditing.js";

test("the manual prints each allowance", () => {
  const rows = [
    ...IGNORED,
    ...EXCUSED,
    ANY_ROW,
    NEXT_RUN,
    FALLBACK,
    CHORE,
    DROPPED,
    STOPPED,
    BATCH,
    CONTEST,
    HANDED_ON,
    WATCHER,
    CLIENT_KEY,
  ].map(({ name, when, allows }) => `| ${name} | ${when} | ${allows} |`);
  expect(readFileSync("docs/how-it-works.md", "utf8")).toContain(`| --- |\n${rows.join("\n")}\n\n`);
});

const counting = (roles) => ({
  entities: { sites: { fields: { id: "int primary key", tries: "int not null" }, roles } },
  operations: { visit: { trigger: { queue: "visited" }, steps: "UPDATE sites SET tries = tries + 1 WHERE id = :id" } },
});

test("a declared role allows what a name does not, is written back, and is named in the report", async () => {
  const declared = await reportOn(printDesign(await designOf(counting({ tries: "attempts" }))));

  expect((await reportOn(counting({}))).findings.map(({ rule }) => rule)).toEqual(["duplicate-effect"]);
  expect(declared.findings.filter(isSerious)).toEqual([]);
  expect(declared.assumptions).toContain('Allowed in sites.tries, as "attempts": any count of tries.');
});

test("a step that no run reaches leaves its checks incomplete, with the guard that stopped it", async () => {
  const design = await designOf({
    schema: "CREATE TABLE jars (id serial PRIMARY KEY, size int NOT NULL, note text);",
    operations: {
      make: "INSERT INTO jars (size) VALUES (3)",
      mark: "SELECT size FROM jars WHERE id = :id\nrequire size > 5\nUPDATE jars SET note = 'big' WHERE id = :id",
    },
  });
  const { verdict, checks } = audit(design);

  expect(observe(design, new Budget()).unreached).toMatchObject([{ guard: { kind: "require" }, isDead: false }]);
  expect(verdict).toBe("incomplete");
  expect(checks.flatMap(({ gaps }) => gaps)[0]).toContain("no run of mark got past `require size > 5`");
});

const ordering = (work) => ({
  schema: `
    CREATE TABLE shelves (id int PRIMARY KEY, units int NOT NULL, latest int);
    CREATE TABLE orders (id serial PRIMARY KEY, shelf_id int NOT NULL REFERENCES shelves, size int NOT NULL, status text NOT NULL DEFAULT 'new');`,
  queues: { placed: { delivery: "exactly-once" } },
  operations: {
    place:
      "require :size > 0\nINSERT INTO orders (shelf_id, size) VALUES (:shelf, :size) RETURNING id\npublish placed(id = :id)",
    pick: {
      trigger: { queue: "placed" },
      steps: `BEGIN\nSELECT shelf_id, size FROM orders WHERE id = :id FOR UPDATE\n${work}\nif rows = 1:\n  UPDATE orders SET status = 'picked' WHERE id = :id\nCOMMIT`,
    },
  },
});

test.each([
  ["compete for the last units", "SET units = units - :size WHERE id = :shelf_id AND units >= :size", false],
  ["overwrite each other", "SET latest = :size WHERE id = :shelf_id", true],
])("whether the order of two messages counts, where they %s", async (_, update, expected) => {
  const { findings } = await flawsOn(ordering(`UPDATE shelves ${update}`));

  expect(findings.some(({ rule }) => rule === "event-reordering")).toBe(expected);
});
