import { expect, test } from "vitest";
import { fillersOf, usersOfResources } from "../../src/analysis/access/of-resources.js";
import { columnSlot } from "../../src/analysis/dataflow/slots.js";
import { rolesOf } from "../../src/analysis/roles/roles.js";
import { ordersWrites } from "../../src/analysis/roles/version.js";
import { named } from "../../src/model/design.js";
import { readDesign } from "../../src/read/index.js";

/** The names mislead on purpose: a role follows from use. */
const design = await readDesign(
  `
entities:
  docs:
    fields: {id: int primary key, body: text, tick: int, version: int, mode: text, state: text}
  pending:
    fields: {id: serial primary key, doc_id: int}
  outbox:
    fields: {id: serial primary key, doc_id: int}
resources:
  seen: {in: cache}
operations:
  edit: |
    BEGIN
    UPDATE docs SET body = :body, state = :state, tick = tick + 1 WHERE id = :id AND tick = :tick
    INSERT INTO pending (doc_id) VALUES (:id)
    INSERT INTO outbox (doc_id) VALUES (:id)
    COMMIT
  close: UPDATE docs SET mode = 'closed' WHERE id = :id AND mode = 'open'
  vote: UPDATE docs SET version = version + :votes WHERE id = :id AND version < 10
  mark: set seen[:id] = 1
  peek: get found = seen[:id]
  relay:
    trigger: poll
    steps: |
      for SELECT id, doc_id FROM pending ORDER BY id:
        publish edited(doc_id)
        DELETE FROM pending WHERE id = :id
`,
  "design.yaml",
);
const roles = rolesOf(design);
const columnsThatAre = (role) =>
  named(design.entities, "docs")
    .columns.map(({ name }) => name)
    .filter((name) => roles.has(columnSlot("docs", name), role));

test("a version and a status are known by their use", () => {
  expect(columnsThatAre("version")).toEqual(["tick"]);
  expect(columnsThatAre("status")).toEqual(["mode"]);
});

test("a name is enough to try a column as what orders writes", () => {
  const docs = named(design.entities, "docs");
  expect(["version", "body"].map((column) => ordersWrites(docs, column))).toEqual([true, false]);
});

test("an outbox has the role by its relay, and by its name is only meant as one", () => {
  expect(["pending", "outbox"].map((table) => roles.ofTable(table) === "outbox")).toEqual([true, false]);
  expect(design.entities.filter((entity) => roles.isMeantAsOutbox(entity)).map(({ name }) => name)).toEqual([
    "pending",
    "outbox",
  ]);
});

test("those who fill a resource are among its users", () => {
  expect(fillersOf(design, "seen").map(({ name }) => name)).toEqual(["mark"]);
  expect(usersOfResources(design, ["seen"]).map(({ name }) => name)).toEqual(["mark", "peek"]);
});
