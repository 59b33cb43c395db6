import { expect, test } from "vitest";
import { findingsOf, flawsOn } from "./auditing.js";

const READ = "for SELECT id, changed_at FROM tides WHERE changed_at > :since ORDER BY changed_at LIMIT 500:";
const COPY = "  call board.show(:id)";
const ADVANCE = "UPDATE boards SET synced_at = now() WHERE id = 1";

const messagesOn = async (...steps) =>
  findingsOf(
    await flawsOn({
      entities: {
        tides: { fed_by: "the gauge", fields: { id: "int primary key", changed_at: "timestamp not null" } },
        boards: { fields: { id: "int primary key", synced_at: "timestamp not null" } },
      },
      externals: { "board.show": { effect: "write", tolerates: ["duplicate"] } },
      operations: { sync: ["SELECT synced_at AS since FROM boards WHERE id = 1", ...steps].join("\n") },
    }),
    "unwired-sync",
  ).map(({ message }) => message);

test("a cursor that moves to the present after one page skips the rest", async () => {
  expect(await messagesOn(READ, COPY, ADVANCE)).toEqual([
    expect.stringMatching(/^sync reads at most 500 rows of tides that are newer than boards.synced_at, /),
  ]);
});

test.each([
  ["it moves to the last row", [READ, COPY, "  UPDATE boards SET synced_at = :changed_at WHERE id = 1"]],
  ["the read has no limit", [READ.replace(" LIMIT 500", ""), COPY, ADVANCE]],
  ["the read only asks whether there is a row", [READ.replace("500", "1"), COPY, ADVANCE]],
  ["a full page keeps it back", [READ.slice(4, -1), "if rows = 500:", "  return", ADVANCE]],
  ["the read is of older rows", [READ.replace(">", "<"), COPY, ADVANCE]],
])("nothing is skipped where %s", async (_, steps) => {
  expect(await messagesOn(...steps)).toEqual([]);
});
