import { expect, test } from "vitest";
import { reportOn } from "../../checks/auditing.js";

test("a subquery in a step's condition is read, and races like any other read", async () => {
  const report = await reportOn({
    entities: { seats: { fields: { id: "serial primary key", show_id: "int not null" } } },
    operations: {
      book: "require NOT EXISTS (SELECT 1 FROM seats WHERE show_id = :show)\nINSERT INTO seats (show_id) VALUES (:show)",
    },
  });
  expect(report.findings.map(({ rule }) => rule)).toEqual(["duplicate-creation"]);
});
