import { describe, expect, it } from "vitest";
import { isSerious, reportOn } from "../checks/auditing.js";
import { sampledEach } from "../tiers.js";

const LOCK = "SELECT 1 FROM rooms WHERE id = :room FOR UPDATE";
const clearOf = (from, others = "") =>
  `require NOT EXISTS (SELECT 1 FROM stays WHERE room = :room${others} AND starts < :e AND ends > ${from})`;

const CHANGES = {
  extend: [clearOf(":starts", " AND id <> :id"), "UPDATE stays SET ends = :e WHERE id = :id"],
  move: [clearOf(":s", " AND id <> :id"), "UPDATE stays SET starts = :s, ends = :e WHERE id = :id"],
};

function design(type, change, lock) {
  const find = ["SELECT room, starts FROM stays WHERE id = :id FOR UPDATE", "require rows = 1"];
  const insert = "INSERT INTO stays (room, starts, ends) VALUES (:room, :s, :e)";
  return {
    schema: `CREATE TABLE rooms (id int PRIMARY KEY);
CREATE TABLE stays (id serial PRIMARY KEY, room int NOT NULL REFERENCES rooms ON DELETE RESTRICT,
  starts ${type} NOT NULL, ends ${type} NOT NULL, CHECK (starts < ends));`,
    operations: {
      book: ["BEGIN", LOCK, clearOf(":s"), insert, "COMMIT"].join("\n"),
      [change]: ["BEGIN", ...find, ...lock, ...CHANGES[change], "COMMIT"].join("\n"),
    },
  };
}

sampledEach(
  describe,
  ["int", "timestamptz"],
  2,
)("ranges of %s", (type) => {
  const seriousIn = async (data) => (await reportOn(data)).findings.filter(isSerious).map(({ id }) => id);

  sampledEach(
    it,
    Object.keys(CHANGES),
    2,
  )("%s collides with a booking in free room, unless it takes the lock too", async (change) => {
    expect(await seriousIn(design(type, change, []))).toEqual([`check-then-act:${change}:stays`]);
    expect(await seriousIn(design(type, change, [LOCK]))).toEqual([]);
  });
});
