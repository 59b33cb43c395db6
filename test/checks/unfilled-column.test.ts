import { expect, test } from "vitest";
import { unreachedIn } from "../../src/translate/unreached.js";
import { designOf, reportOn } from "./auditing.js";

const creating = (id) => ({
  entities: { projects: { fields: { id, name: "text" } } },
  externals: { "pay.link": { effect: "write" } },
  operations: { create: "INSERT INTO projects (name) VALUES (:name) RETURNING id\ncall pay.link(:id)" },
});

test("an insert that always fails is named as the reason why later steps never run", async () => {
  const design = creating("uuid primary key");
  expect((await reportOn(design)).checks.flatMap(({ gaps }) => gaps).join()).toContain("no value for projects.id");
  expect(unreachedIn([await designOf(design)]).map(({ text }) => text)).toEqual([
    "This insert always fails: projects.id has no default, and it gives no value.",
  ]);
  expect(unreachedIn([await designOf(creating("uuid primary key default uuid()"))])).toEqual([]);
});
