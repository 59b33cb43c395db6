import { expect, it } from "vitest";
import { audit } from "../../src/audit/audit.js";
import { CATALOGUE } from "../../src/checks/rules.js";
import { exampleOf } from "../../src/report/guide.js";
import { designOf } from "../checks/auditing.js";

const editsOf = (design) => audit(design).findings.flatMap(({ fixes }) => fixes.flatMap(({ edit }) => edit ?? []));
const namesIn = (operations = []) => operations.map(({ name }) => name);

const LARGE_CASCADE = `
entities:
  users: {fields: {id: int primary key}}
  clicks:
    size: large
    fields: {id: int primary key, user_id: int not null references users on delete cascade}
operations:
  DELETE /users/:id: DELETE FROM users WHERE id = :id
`;

const flawed = (rule) => exampleOf(CATALOGUE.find(({ id }) => id === rule).guide, "flawed");

it.each([
  ["unwired-sync", flawed("unwired-sync")],
  ["multiple-writers", flawed("multiple-writers")],
  ["dual-write", flawed("dual-write")],
  ["cascade-bomb", LARGE_CASCADE],
])("a fix for %s never takes the name of an operation that is there", async (_rule, text) => {
  const design = await designOf(text);
  const added = editsOf(design)
    .flatMap(({ operations }) => namesIn(operations))
    .filter((name) => !namesIn(design.operations).includes(name));
  expect(added).not.toEqual([]);

  const [{ span }] = design.operations;
  const idle = (name) => ({ ...design.operations[0], name, steps: [{ kind: "pass", span }] });
  const crowded = { ...design, operations: [...design.operations, ...added.map(idle)] };
  const touched = editsOf(crowded).flatMap(({ operations }) => namesIn(operations));
  expect(touched).not.toEqual([]);
  expect(touched.filter((name) => added.includes(name))).toEqual([]);
});
