import fc from "fast-check";
import { expect, it, test } from "vitest";
import { compileExpression } from "../../src/simulate/expression/index.js";
import { partialFilterOf } from "../../src/sql/mongodb/partial-filter.js";
import { parseStatement } from "../../src/sql/parse/index.js";
import { mapExpr } from "../../src/sql/walk.js";
import { findingsOf, reportOn } from "../checks/auditing.js";
import { scratchOn } from "../fixes/real-engines.js";
import { describeLive } from "../live-servers.js";

const COLUMNS = [
  { name: "n", kind: "integer" },
  { name: "word", kind: "text" },
  { name: "state", kind: "text", allowed: ["a", "b", "c"] },
  { name: "flag", kind: "boolean" },
];
const VALUES = { n: [1, 2, 3], word: ["a", "b", "c"], state: ["a", "b", "c"], flag: [true, false] };

const conditionOf = (text) => parseStatement(`SELECT 1 FROM t WHERE ${text}`).where;

test.each([
  ["state <> 'a'", { state: { $in: ["b", "c"] } }],
  ["state NOT IN ('a', 'b')", { state: "c" }],
  ["word IN ('a', 'b')", { word: { $in: ["a", "b"] } }],
  ["word IS NOT NULL AND NOT flag", { word: { $type: "string" }, flag: false }],
  ["word <> 'a' AND n IS NULL", { n: null, $or: [{ word: { $lt: "a" } }, { word: { $gt: "a" } }] }],
  ["n NOT IN (3, 1)", { $or: [{ n: { $lt: 1 } }, { n: { $gt: 1, $lt: 3 } }, { n: { $gt: 3 } }] }],
])("a partial index where %s has no negation", (text, filter) => {
  expect(partialFilterOf(conditionOf(text), COLUMNS)).toEqual(filter);
});

test.each(["word LIKE 'a%'", "n > m", "ends > now()", "lower(word) = 'a'"])("one where %s is refused", async (text) => {
  const report = await reportOn(`database: mongodb
schema: |
  CREATE TABLE t (id int PRIMARY KEY, n int, m int, word text, ends timestamp);
  CREATE UNIQUE INDEX one ON t (n) WHERE ${text};`);
  expect(findingsOf(report, "refused-statement").map(({ id }) => id)).toEqual([
    expect.stringMatching("partial-filter"),
  ]);
});

const tests = fc.constantFrom("n", "word", "state", "flag").chain((name) => {
  const value = fc.constantFrom(...VALUES[name]).map((each) => (typeof each === "string" ? `'${each}'` : `${each}`));
  const list = fc.array(value, { minLength: 1, maxLength: 2 });
  const operator = fc.constantFrom("=", "<>", "<", ">=", "IS DISTINCT FROM", "IS NOT DISTINCT FROM");
  return fc.oneof(
    fc.tuple(operator, value).map((parts) => `${name} ${parts.join(" ")}`),
    fc.tuple(fc.constantFrom("IN", "NOT IN"), list).map(([words, items]) => `${name} ${words} (${items})`),
    fc.constantFrom(`${name} IS NULL`, `${name} IS NOT NULL`),
  );
});
const joined = (part) =>
  fc
    .tuple(fc.constantFrom("", "NOT "), part, fc.constantFrom("AND", "OR"), part)
    .map(([not, left, word, right]) => `${not}(${left} ${word} ${right})`);

describeLive(
  "a partial index",
  (dialect, url) => {
    it("is made, and holds the documents for which its condition is true", async () => {
      const { db, close } = await scratchOn(dialect, url);
      const rows = Object.entries(VALUES).reduce(
        (some, [name, values]) => some.flatMap((row) => [...values, null].map((value) => ({ ...row, [name]: value }))),
        [{}],
      );
      const collection = db.collection("t");
      await collection.insertMany(rows.map((row, _id) => ({ _id, ...row })));
      const agrees = async (text) => {
        const where = conditionOf(text);
        const partialFilterExpression = partialFilterOf(where, COLUMNS);
        await collection.createIndex({ n: 1 }, { name: "partial", partialFilterExpression });
        const indexed = await collection.find().hint("partial").sort({ _id: 1 }).toArray();
        await collection.dropIndex("partial");
        const holds = (row) =>
          compileExpression(
            mapExpr(where, (part) => (part.kind === "column" ? { kind: "literal", value: row[part.name] } : part)),
          )({}) === true;
        expect(indexed.map(({ _id }) => _id)).toEqual(rows.flatMap((row, at) => (holds(row) ? at : [])));
      };
      const property = fc.asyncProperty(fc.oneof(tests, joined(tests), joined(joined(tests))), agrees);
      await fc.assert(property, { seed: 1, numRuns: 120 }).finally(close);
    });
  },
  ["mongodb"],
);
