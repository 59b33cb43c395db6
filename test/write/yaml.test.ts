import { readdirSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { loadDesign, readDesign } from "../../src/read/index.js";
import { printDesign } from "../../src/write/yaml.js";
import { sampledEach } from "../tiers.js";

const FOLDER = "test/fixtures/designs";
const UNORDERED = new Set(["keys", "checks", "references"]);

/** The model without what depends on how it was written. */
function meaning(design) {
  const { file, included, assumptions, warnings, ...rest } = design;
  const text = JSON.stringify(rest, (key, value) => (key === "span" || key === "bare" ? undefined : value));
  const sorted = (list) => list.toSorted((a, b) => String(a.columns).localeCompare(String(b.columns)));
  return JSON.parse(text, (key, value) => (UNORDERED.has(key) ? sorted(value) : value));
}

async function expectRoundTrip(design) {
  const printed = printDesign(design);
  const again = await readDesign(printed, "again.yaml");
  expect(meaning(again)).toEqual(meaning(design));
  expect(printDesign(again)).toBe(printed);
}

describe("printDesign", () => {
  const files = readdirSync(FOLDER, { recursive: true }).filter((file) => file.endsWith(".yaml"));
  sampledEach(
    test,
    files,
    8,
  )("%s reads back as the same design", async (file) => {
    await expectRoundTrip(await loadDesign(`${FOLDER}/${file}`));
  });

  test("awkward names, inferred parts and scenarios read back", async () => {
    const text = `
entities:
  __proto__:
    fields: {constructor: int primary key, order: "text default 'a: #b'", deleted_at: timestamp}
    soft_delete: false
  switches:
    lifecycle:
      states: [on, no, null, 01, "a -> b"]
      initial: null
      terminal: [01]
      transitions: [null -> on, {from: any, to: 01, after: 90s}, {from: on, to: "a -> b"}]
      forbidden: [on -> no]
resources:
  seen: {in: cache, ttl: 1500ms}
externals:
  mail: {effect: notification, tolerates: []}
operations:
  "a: b":
    params: {n: [1, "1"]}
    steps: |
      INSERT INTO counts (day, n) VALUES (:day, :n) ON CONFLICT (day) DO NOTHING
      SELECT rank() OVER (ORDER BY n) AS place FROM counts
      set seen[:day, :n] = 1
      publish counted(day = :day)
scenarios:
  one:
    given: {counts: [{day: 1, n: 2}], seen: {"1, x": 3}}
    requests: [{"a: b": {day: 1, n: 1}}]
`;
    await expectRoundTrip(await readDesign(text, "design.yaml"));
  });

  test("prints what a person would write", async () => {
    const text = `
schema: |
  CREATE TYPE mood AS ENUM ('up', 'down');
  CREATE TABLE users (id serial PRIMARY KEY, mood mood NOT NULL DEFAULT 'up');
  CREATE TABLE posts (user_id int REFERENCES users ON DELETE CASCADE, slug text, UNIQUE (user_id, slug));
`;
    expect(printDesign(await readDesign(text, "blog.yaml"))).toBe(`logic_audit: 1
title: blog.yaml
entities:
  users:
    fields:
      id: serial primary key
      mood: enum('up', 'down') not null default 'up'
  posts:
    fields:
      user_id: int references users (id) on delete cascade
      slug: text
    constraints:
      - unique (user_id, slug)
`);
  });

  test("a step that was not understood stays unread", async () => {
    const design = await readDesign("operations: {pay: pass}", "design.yaml");
    const [operation] = design.operations;
    const steps = [{ kind: "unread", text: "Settle the user's tab", reason: "", span: operation.span }];
    const again = await readDesign(printDesign({ ...design, operations: [{ ...operation, steps }] }), "again.yaml");
    expect(again.operations[0].steps.map((step) => step.kind)).toEqual(["unread"]);
  });
});
