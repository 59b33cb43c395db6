import { expect, test } from "vitest";
import { Lab } from "../../src/explore/prepared-design.js";
import { Budget } from "../../src/explore/search/budget.js";
import { findWitnesses } from "../../src/explore/start/find-witnesses.js";
import { leadingWitnesses } from "../../src/explore/start/leading-witnesses.js";
import { stepsDoneIn, withEveryStep } from "../../src/explore/start/step-cover.js";
import { trailsOf } from "../../src/explore/start/witness.js";
import { designOf } from "../checks/auditing.js";

test("a start that does a further step comes second, and one that does none is left out", () => {
  expect(withEveryStep(["a", "ab"], ["b", "bc", "c", "d"], (start) => [...start])).toEqual(["a", "bc", "d", "ab"]);
});

test("even one leading start of a get-or-create brings the insert along", async () => {
  const design = await designOf({
    entities: { folders: { fields: { id: "int primary key", opened: "int not null", seen: "int not null" } } },
    operations: {
      open: `SELECT id FROM folders WHERE id = :id
if rows = 0:
  INSERT INTO folders (id, opened, seen) VALUES (:id, 0, 0)
else:
  UPDATE folders SET opened = opened + 1 WHERE id = :id
  UPDATE folders SET seen = seen + 1 WHERE id = :id`,
    },
  });
  const lab = new Lab(design, new Budget());
  const [found] = findWitnesses(lab).values();
  const done = leadingWitnesses(found, 1).flatMap((witness) => stepsDoneIn(trailsOf(lab, witness)));
  expect(new Set(done.map(({ statement }) => statement?.kind))).toEqual(new Set(["insert", "update"]));
});
