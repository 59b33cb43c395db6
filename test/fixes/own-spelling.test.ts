import { expect, test } from "vitest";
import { parseStatement } from "../../src/sql/parse/index.js";
import { printStatement } from "../../src/sql/print/index.js";
import { fixesOf, verifiedCode } from "./judging.js";

const fixesFor = async (text) => (await fixesOf(text)).filter(({ rule }) => rule !== "refused-statement");

const riding = (settings, condition = "", store = "") => `${settings}
entities:
  rides: {${store} fields: {id: varchar(36) primary key, scooter: int not null, state: text not null}}
operations:
  ride: |
    SELECT id FROM rides WHERE scooter = :scooter ${condition}
    require rows = 0
    INSERT INTO rides (id, scooter, state) VALUES (uuid(), :scooter, 'open')`;

test.each([
  "UPDATE jobs AS j SET due = datetime('now', '+5 minutes') WHERE due < datetime(:at, '-1 day')",
  "DELETE FROM runs WHERE at < unixepoch('now', '-' || :days || ' days') AND day = date('now')",
  "INSERT INTO runs (id, at) VALUES (hex(randomblob(16)), datetime('now'))",
])("SQLite's %s is printed as it was written", (text) => {
  expect(printStatement(parseStatement(text), "sqlite")).toBe(text);
});

test("a partial index for MongoDB says a negation by what it leaves", async () => {
  const [code] = verifiedCode(await fixesFor(riding("database: mongodb", "AND NOT (state = 'over')")));
  expect(code).toContain('{$or: [{state: {$lt: "over"}}, {state: {$gt: "over"}}]}');
});

test("none is offered where MongoDB has no filter for it", async () => {
  const fixes = await fixesFor(riding("database: mongodb", "AND state LIKE 'o%'"));
  expect(fixes.map(({ code }) => code).join()).not.toContain("createIndex");
});

test("a statement is shown in the dialect of its own store", async () => {
  const [code] = verifiedCode(await fixesFor(riding("stores: {main: postgres, fleet: mysql}", "", "store: fleet,")));
  expect(code).toContain("INSERT IGNORE");
});

test("a fix that keeps what the engine refuses is not verified, and says why", async () => {
  const fixes = await fixesFor(`database: mysql
entities:
  shows: {fields: {id: int primary key, seats: int not null}}
operations:
  book: |
    SELECT seats FROM shows WHERE id = :id
    require seats > 0
    UPDATE shows SET seats = seats - 1 WHERE id = :id RETURNING seats AS remaining`);
  const keeping = fixes.filter(({ code }) => /AND seats > 0 RETURNING/.test(code));
  expect(keeping).toMatchObject([{ verified: false, tradeOff: expect.stringContaining("MySQL has no RETURNING") }]);
});
