import { expect, test } from "vitest";
import { afterFixing } from "../checks/auditing.js";

test("an inbox's insert that moves up takes the check of its row count along", async () => {
  const steps = [
    "if :is_storm:",
    "  UPDATE plots SET litres = litres + 50 WHERE id = :plot",
    "BEGIN",
    "INSERT INTO seen (id) VALUES (:message_id) ON CONFLICT DO NOTHING",
    "require rows = 1",
    "UPDATE plots SET litres = litres + 5 WHERE id = :plot",
    "COMMIT",
  ];
  const design = {
    entities: {
      plots: { fields: { id: "int primary key", litres: "int not null" } },
      seen: { fields: { id: "text primary key" } },
    },
    queues: { rain: {} },
    operations: { credit: { trigger: { queue: "rain" }, steps: steps.join("\n") } },
  };
  const mended = await afterFixing(design, "duplicate-effect");
  expect(mended).toMatch(/INSERT INTO seen .* require rows = 1 if /);
  expect(mended.match(/require rows = 1/g)).toHaveLength(1);
});
