import { expect, test } from "vitest";
import { findingsOf, reportOn } from "./auditing.js";

const SCHEMA = `CREATE TABLE posts (id int PRIMARY KEY, views int NOT NULL); CREATE TABLE tags (id int PRIMARY KEY);
  CREATE TABLE post_tags (post_id int NOT NULL REFERENCES posts ON DELETE CASCADE, tag_id int NOT NULL REFERENCES tags ON DELETE CASCADE);`;
const operations = {
  view: ["SELECT views FROM posts WHERE id = :id", "UPDATE posts SET views = :views + 1 WHERE id = :id"],
};

test.each([
  ["", "confirmed", "confirmed"],
  ["CREATE UNIQUE INDEX ON post_tags (mix(post_id, tag_id));", "suspected", "confirmed"],
  ["ALTER TABLE posts ADD CHECK (is_sane(views));", "confirmed", "suspected"],
  ["DO $$ BEGIN EXECUTE 'ALTER TABLE post_tags ADD UNIQUE (post_id, tag_id)'; END $$;", "suspected", "confirmed"],
])("with `%s` left unread, only what it could prevent is suspected", async (more, pair, counter) => {
  const report = await reportOn({ database: "postgres", schema: SCHEMA + more, operations });
  const confidenceOf = (rule) => findingsOf(report, rule)[0].confidence;
  expect([confidenceOf("junction-duplicates"), confidenceOf("lost-update")]).toEqual([pair, counter]);
});
