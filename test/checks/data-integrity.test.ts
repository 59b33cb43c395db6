import { describe, expect, it } from "vitest";
import { audit } from "../../src/audit/audit.js";
import { readDesign } from "../../src/read/index.js";
import { afterChoosing, afterFixing, exhibitOf, findingsOf, idsOf, questionOf, reportOn } from "./auditing.js";

const schema = (tables, rest = {}) => ({
  schema: Object.entries(tables)
    .map(([name, columns]) => `CREATE TABLE ${name} (id int PRIMARY KEY${columns && `, ${columns}`});`)
    .join("\n"),
  ...rest,
});
const chain = (length) =>
  Object.fromEntries(
    Array.from({ length }, (_, i) => [`t${i}`, i ? `up int NOT NULL REFERENCES t${i - 1} ON DELETE CASCADE` : ""]),
  );
const sizeOf = (branches) => branches.reduce((sum, { children }) => sum + 1 + sizeOf(children), 0);

it.each([
  ["UNIQUE", "med"],
  ["", "critical"],
])("a cascade into money whose reference is %j is %s", async (unique, level) => {
  const purses = `user_id int NOT NULL ${unique} REFERENCES users ON DELETE CASCADE, balance int NOT NULL`;
  const [finding] = findingsOf(await reportOn(schema({ users: "", purses })), "cascade-bomb");
  expect(finding.severity).toBe(level);
});

describe("deleting a user", () => {
  const users = schema(
    {
      users: "",
      orders: "user_id int NOT NULL REFERENCES users ON DELETE CASCADE",
      order_items: "order_id int NOT NULL REFERENCES orders ON DELETE CASCADE",
      comments: "user_id int REFERENCES users",
      login_tokens: "user_id int NOT NULL REFERENCES users",
    },
    { operations: { "DELETE /users/:id": "DELETE FROM users WHERE id = :id" } },
  );
  const options = [
    { key: "A", label: "cascade" },
    { key: "B", label: "set null" },
    { key: "C", label: "restrict" },
    { key: "D", label: "soft delete" },
  ];

  it("has a tree with options where the design is silent", async () => {
    expect(exhibitOf(await reportOn(users), "Deleting a row of users").children).toEqual([
      {
        entity: "orders",
        via: "user_id",
        effect: "deleted",
        flawed: true,
        children: [{ entity: "order_items", via: "order_id", effect: "deleted", flawed: false, children: [] }],
      },
      { entity: "comments", via: "user_id", effect: "not stated", flawed: false, options, children: [] },
      { entity: "login_tokens", via: "user_id", effect: "not stated", flawed: false, options, children: [] },
    ]);
  });

  it("suspects the orders by their name, and recommends what suits the others", async () => {
    const report = await reportOn(users);
    expect(findingsOf(report, "cascade-bomb")).toMatchObject([{ severity: "critical", confidence: "suspected" }]);
    expect(questionOf(report, "on-delete:users:comments:user_id").recommended).toBe("B");
    expect(questionOf(report, "on-delete:users:login_tokens:user_id").recommended).toBe("A");
  });

  it.each([
    ["A", "deleted"],
    ["B", "unlinked"],
    ["C", "blocks the delete"],
    ["D", "blocks the delete"],
  ])("follows option %s", async (key, effect) => {
    const report = await afterChoosing(users, "on-delete:users:login_tokens:user_id", key);
    expect(exhibitOf(report, "Deleting a row of users").children[2].effect).toBe(effect);
    expect(idsOf(report, "set-null-conflict")).toEqual([]);
  });
});

describe("large and cyclic schemas", () => {
  it("give one finding for one long cascade, and small trees", async () => {
    const report = await reportOn(schema(chain(300)));
    expect(report.findings).toMatchObject([{ id: "cascade-bomb:t0", severity: "med", fixes: [{ verified: true }] }]);
    expect(sizeOf(exhibitOf(report, "Deleting a row of t0").children)).toBe(7);
  });

  it("end a tree where it meets itself", async () => {
    const report = await reportOn(schema({ nodes: "parent_id int REFERENCES nodes ON DELETE CASCADE" }));
    expect(report.findings).toEqual([]);
    expect(exhibitOf(report, "Deleting a row of nodes").children).toMatchObject([
      { effect: "deleted, and on as above", children: [] },
    ]);
  });

  it("ask nothing where nothing deletes", async () => {
    const tables = Array.from({ length: 20 }, (_, i) => [`t${i}`, i ? `up int NOT NULL REFERENCES t${i >> 1}` : ""]);
    const design = schema(Object.fromEntries(tables));
    const { questions, findings } = await reportOn(design);
    expect(questions).toEqual([]);
    expect(findings.map(({ severity, fixes }) => [severity, fixes[0].verified])).toEqual(Array(10).fill(["low", true]));
  });

  it("have every required cycle of a knot broken by one fix", async () => {
    const to = (table) => `${table}_ref int NOT NULL REFERENCES ${table} ON DELETE RESTRICT`;
    const report = await reportOn(schema({ a: to("b"), b: `${to("a")}, ${to("c")}`, c: to("b") }));
    expect(findingsOf(report, "circular-reference")).toMatchObject([
      { severity: "high", fixes: [{ verified: true }, { verified: true }] },
    ]);
  });
});

it("purges a large table in batches", async () => {
  const design = schema(chain(2), {
    entities: { t1: { size: "large" } },
    operations: { drop: "DELETE FROM t0 WHERE id = :id" },
  });
  const text = await afterFixing(design, "cascade-bomb");
  expect(text).toContain("UPDATE t0 SET deleted_at = now()");
  expect(text).toContain("LIMIT 1000");
});

describe("a missing foreign key", () => {
  const design = schema({ teams: "", players: "team_id int", coaches: "team_id int" });

  it("is one suspected finding for a parent that nothing deletes", async () => {
    expect((await reportOn(design)).findings).toMatchObject([
      { id: "orphan-records:teams", severity: "low", confidence: "suspected" },
    ]);
  });

  it("is not asked about, though a stored answer still dismisses it", async () => {
    expect((await reportOn(design)).questions).toEqual([]);
    expect((await reportOn({ ...design, answers: { "refers-to:teams": "B" } })).findings).toEqual([]);
  });
});

it("takes nothing as missing from a diagram that shows no keys", async () => {
  const text = [
    "```mermaid",
    "erDiagram",
    "  books ||--o{ book_tags : has",
    "  tags ||--o{ book_tags : has",
    "  book_tags {\n    int book_id\n    int tag_id\n  }",
    "  books {\n    int shelf_id\n  }",
    "  shelves {\n    int id\n  }",
    "```",
  ].join("\n");
  const report = audit(await readDesign(text, "design.md"));
  expect(report.findings.map(({ id }) => id)).toEqual(["missing-delete-policy:diagrams"]);
});

describe("a table of two references", () => {
  const PAIR =
    "cook_id int NOT NULL REFERENCES cooks ON DELETE CASCADE, dish_id int NOT NULL REFERENCES dishes ON DELETE CASCADE";
  it.each([
    ["menu", ", created_at timestamp", ["confirmed"]],
    ["cook_dishes", ", rank int", ["suspected"]],
    ["menu", ", price int", []],
    ["visits", "", []],
    ["menu", ", UNIQUE (dish_id, cook_id)", []],
    ["menu", ", UNIQUE (dish_id)", []],
  ])("%s%s gives %j", async (name, more, confidences) => {
    const report = await reportOn(schema({ cooks: "", dishes: "", [name]: PAIR + more }));
    expect(findingsOf(report, "junction-duplicates").map(({ confidence }) => confidence)).toEqual(confidences);
  });

  it("is no link when only one side is required", async () => {
    const report = await reportOn(schema({ cooks: "", dishes: "", menu: PAIR.replace(" NOT NULL", "") }));
    expect(idsOf(report, "junction-duplicates")).toEqual([]);
  });
});

describe("soft deletes", () => {
  const blog = (op, mark = "deleted_at timestamp") =>
    schema(
      { posts: `title text, ${mark}`, replies: "post_id int NOT NULL REFERENCES posts ON DELETE CASCADE" },
      { operations: { op } },
    );

  it.each([
    ["SELECT title FROM posts WHERE id = :id", 1],
    ["SELECT id FROM replies WHERE post_id IN (SELECT id FROM posts)", 1],
    ["SELECT * FROM posts WHERE id = :id\nrequire deleted_at IS NULL", 0],
    [
      "UPDATE posts SET title = :t WHERE id = :id AND deleted_at IS NULL\nrequire rows = 1\nSELECT title FROM posts WHERE id = :id",
      0,
    ],
  ])("%j has %i ghosts, each with a verified fix", async (op, count) => {
    const ghosts = findingsOf(await reportOn(blog(op)), "soft-delete-ghost");
    expect(ghosts.map(({ fixes }) => fixes[0].verified)).toEqual(Array(count).fill(true));
  });

  it("are filtered in the ON clause of a left join, and by a flag where that is the mark", async () => {
    const op = "SELECT r.id, p.title FROM replies r LEFT JOIN posts p ON p.id = r.post_id";
    const text = await afterFixing(blog(op, "is_deleted boolean NOT NULL"), "soft-delete-ghost");
    expect(text).toContain("ON p.id = r.post_id AND p.is_deleted = FALSE");
  });

  it.each(["A", "B", "C"])("leave live children undecided until option %s", async (key) => {
    const design = blog("UPDATE posts SET deleted_at = now() WHERE id = :id AND deleted_at IS NULL\nrequire rows = 1");
    expect(idsOf(await reportOn(design), "missing-delete-policy")).toEqual(["missing-delete-policy:posts:soft"]);
    expect(idsOf(await afterChoosing(design, "on-soft-delete:posts", key), "missing-delete-policy")).toEqual([]);
  });

  it("keep an upsert working when its key becomes partial", async () => {
    const operations = { op: "INSERT INTO tags (id, name) VALUES (:id, :name) ON CONFLICT (name) DO NOTHING" };
    const design = schema({ tags: "name text UNIQUE, deleted_at timestamp" }, { operations });
    expect(await afterFixing(design, "soft-delete-unique")).toContain("ON CONFLICT (name) WHERE deleted_at IS NULL");
  });
});

describe("an optional reference", () => {
  it.each([
    ["SELECT p.id FROM pets p JOIN vets v ON v.id = p.vet_id", 1],
    ["SELECT p.id FROM vets v JOIN pets p ON v.id = p.vet_id", 0],
    ["SELECT p.id FROM pets p JOIN vets v ON v.id = p.vet_id WHERE v.id = :vet", 0],
    ["SELECT vet_id FROM pets WHERE id = :id\ncall sms.send(:vet_id)", 1],
    ["SELECT vet_id FROM pets WHERE id = :id\nif vet_id IS NOT NULL:\n  call sms.send(:vet_id)", 0],
  ])("in %j is relied on %i times", async (op, count) => {
    const design = schema({ vets: "", pets: "vet_id int REFERENCES vets ON DELETE SET NULL" }, { operations: { op } });
    expect(idsOf(await reportOn(design), "nullable-relation")).toHaveLength(count);
  });
});

it("a cascade that erases the names of stored files is suspected", async () => {
  const report = await reportOn(
    schema({ posts: "", images: "post_id int NOT NULL REFERENCES posts ON DELETE CASCADE, s3_key text" }),
  );
  expect(findingsOf(report, "cascade-bomb")).toMatchObject([{ severity: "med", confidence: "suspected" }]);
});
