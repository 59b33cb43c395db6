import { expect, test } from "vitest";
import { afterChoosing, findingsOf, flawsOn } from "./auditing.js";

const TABLE = "schema: CREATE TABLE posts (id serial PRIMARY KEY, title text);";
const POSTING = "post: ['INSERT INTO posts (title) VALUES (:title) RETURNING id', 'redis SET views:{id} 0']";
const LINKS = "operations: {shorten: 'redis HSET link:{code} target {target} owner {owner}'}";

const leaksIn = (report) =>
  findingsOf(report, "unbounded-state").map(({ severity, subject }) => `${severity} ${subject}`);

test.each([
  ["a key for each row", `${TABLE}\noperations: {${POSTING}}`, []],
  [
    "a key that outlives its row",
    `${TABLE}\noperations: {${POSTING}, drop: DELETE FROM posts WHERE id = :id}`,
    ["med views"],
  ],
  ["what only Redis holds", LINKS, ["med link"]],
  ["the same where it is called a cache", `resources: {link: {in: cache}}\n${LINKS}`, ["high link"]],
  ["a count of requests", "operations: {knock: ['redis n = INCR tries:{ip}', require n <= 5]}", ["high tries"]],
  [
    "a copy for any search",
    `${TABLE}\noperations:\n  find: |\n    redis hit = GET found:{q}\n    if hit IS NULL:\n      SELECT count(*) AS n FROM posts WHERE title = :q\n      redis SET found:{q} {n}`,
    ["high found"],
  ],
])("with no lifetime in Redis, %s", async (_, design, leaks) => {
  expect(leaksIn(await flawsOn(design))).toEqual(leaks);
});

test.each([
  ["A", []],
  ["B", ["high link"]],
])("the answer %s settles whether the keys are records", async (key, leaks) => {
  expect(leaksIn(await afterChoosing(LINKS, "store-of-record:link", key))).toEqual(leaks);
});
