import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readDesign } from "../../../src/read/index.js";
import { testRuns } from "../../tiers.js";
import { fence, keysOf, read, relationsOf, tablesOf, unreadLines, written } from "./facts.js";

describe("the format in a document", () => {
  test("front matter and a block in a list merge", async () => {
    const block = fence("yaml logic-audit", "instances: 1").replaceAll("\n", "\n  ");
    const design = await read(`---\nlayout: x\nlogic_audit:\n  database: mysql\n---\n- ${block}`);
    expect(design).toMatchObject({ database: "mysql", instances: 1 });
  });

  test.each([
    [`# T\n\n${fence("logic-audit", "entitys: {}")}`, 4],
    [`## 2.1 \`pay\`\n\n${fence("steps", "pass\nrequire")}`, 5],
    [fence("steps", "pass"), 1],
  ])("an error in %j ends the run", async (text, line) => {
    await expect(read(text)).rejects.toMatchObject({ problems: [{ span: { line } }] });
  });
});

describe("SQL", () => {
  test("a later fence alters an earlier one, and a bad statement costs itself", async () => {
    const first = "CREATE TYPE mood AS ENUM ('a');\nCREATE TABLE t (id int, old int, m mood);\nCREATE TABLE;";
    const design = await read(
      fence("", first) + fence("postgresql", "ALTER TABLE t DROP COLUMN old;\nALTER TYPE mood ADD VALUE 'b';"),
    );
    expect([tablesOf(design), design.entities[0].columns[1].allowed, unreadLines(design)]).toEqual([
      ["t(id, m)"],
      ["a", "b"],
      [4],
    ]);
  });
});

const PRISMA = `datasource db {
  provider = "mysql"
}
enum Kind { a b }
model Tag {
  id    Int    @id @default(autoincrement())
  kind  Kind   @default(a)
  posts Link[]
  @@map("labels")
}
model Link {
  tagId Int?   @map("tag_id") // {
  what is this
  tag   Tag?   @relation(fields: [tagId], references: [id], onDelete: SetNull)
  at    DateTime
  @@unique([tagId, at(sort: Desc)])
}`;

const DBML = `Table shop.users as U [note: 'a { b'] {
  id int [pk, increment]
  role enum('a', 'b') [not null, default: 'a']
}
Table seats {
  row int [pk]
  broken [
  "user id" int [ref: > U.id]
  indexes {
    (row, "user id") [unique]
  }
}
Ref { U.id < cards.owner [delete: cascade] }`;

describe("Prisma and DBML", () => {
  test("Prisma's names, keys, enums and a bad line", async () => {
    const text = fence("prisma", PRISMA);
    const design = await read(text);
    const [labels, link] = design.entities;
    expect([design.database, tablesOf(design), unreadLines(design)]).toEqual([
      "mysql",
      ["labels(id, kind)", "Link(tag_id, at)"],
      [14],
    ]);
    expect([relationsOf(design), keysOf(link)]).toEqual([["Link.tag_id -> labels, set null"], ["unique tag_id,at"]]);
    expect(labels.columns).toMatchObject([{ serial: true }, { allowed: ["a", "b"], default: { value: "a" } }]);
    expect(written(text, link.references[0])).toMatch(/^tag .*SetNull\)$/);
  });

  test.each([fence("dbml", DBML), `\n${DBML}\n`])("DBML's aliases, indexes and a bad line", async (text) => {
    const design = await read(text);
    expect(relationsOf(design)).toEqual(["seats.user id -> users, unstated", "cards.owner -> users, cascade"]);
    expect([keysOf(design.entities[1]), unreadLines(design)]).toEqual([["primary row", "unique row,user id"], [8]]);
    expect(design.entities[0].columns[1]).toMatchObject({ notNull: true, allowed: ["a", "b"] });
  });

  test("a list of a model that is not shown is no column", async () => {
    const design = await read(fence("prisma", "model User {\n  id Int @id\n  role Role\n  userRoles UserRole[]\n}"));
    expect(tablesOf(design)).toEqual(["User(id, role)"]);
  });

  test("both can be included", async () => {
    const files = { "a.prisma": "model A {\n  id Int @id\n}", "b.dbml": "Table b {\n  id int [pk]\n}" };
    const design = await readDesign("include: [a.prisma, b.dbml]", "design.yaml", {
      readFile: async (path) => files[path],
    });
    expect(tablesOf(design)).toEqual(["A(id)", "b(id)"]);
  });
});

describe("entity diagrams", () => {
  test("Mermaid: either direction, one to one, many to many, and names before types", async () => {
    const body = `erDiagram
LINE-ITEM }|..|| CART : in
PROFILE |o--|| USER : of
USER }o--o{ CART : shares
CART {
  id uuid PK
  decimal(10,2) total
  uuid buyer FK "references USER.id"
  ???
}`;
    const design = await read(fence("mermaid", body));
    expect(relationsOf(design)).toEqual([
      "LINE-ITEM -> CART, unstated",
      "CART.buyer -> USER, unstated",
      "PROFILE -> USER, unstated",
    ]);
    expect(design.entities[1]).toMatchObject({
      sketched: true,
      columns: [{ name: "id" }, { name: "total" }, { name: "buyer" }],
    });
    expect([unreadLines(design), design.assumptions.some(({ text }) => text.includes("many to many"))]).toEqual([
      [10],
      true,
    ]);
  });

  test("PlantUML: aliases, required marks and stereotypes", async () => {
    const body = `entity "rooms" as r {\n *id : int <<PK>>\n}\nentity desks {\n *id : int <<PK>>\n --\n *place : int <<FK>>\n code : text <<unique>>\n}\nr ||--o{ desks`;
    const design = await read(fence("plantuml", body));
    expect([relationsOf(design), keysOf(design.entities[1])]).toEqual([
      ["desks.place -> rooms, unstated"],
      ["primary id", "unique code"],
    ]);
    expect(design.entities[1].columns.map((column) => column.notNull)).toEqual([true, true, false]);
  });
});

describe("fields", () => {
  test("a table's columns give keys, defaults and values, and the text after it more", async () => {
    const design = await read(`### 2.1 会员表 (members)

| 字段 | 类型 | 可空 | 默认值 | 说明 |
|-|-|-|-|-|
| id | bigint | 否 | | 主键 |
| club_id, tier | int | 是 | 1 | |
| status | text | 否 | 'new' | new / active / gone |
| nick | text | 是 | | unique within a club |

- UNIQUE (club_id, nick)
`);
    const [members] = design.entities;
    expect([tablesOf(design), keysOf(members)]).toEqual([
      ["members(id, club_id, tier, status, nick)"],
      ["unique club_id,nick", "primary id"],
    ]);
    expect(members.columns[3]).toMatchObject({
      notNull: true,
      default: { value: "new" },
      allowed: ["new", "active", "gone"],
    });
  });

  test("labelled lists belong to their heading, and relations follow", async () => {
    const design = await read(`## Entities

### Pet Owner

**Fields**:
- \`id\`: its identifier
- \`name\`: what to call them

**Badge data**:
- \`colors\`: array of colours
- \`shiny\`: boolean

**Relationships**:
- Has many Pets, deleted by cascade

### Pet

**Required fields**:
- \`id\`: UUID
- \`born\`, \`seen\` (date)
`);
    expect([tablesOf(design), relationsOf(design)]).toEqual([
      ["pet_owners(id, name)", "Pet(id, born, seen)"],
      ["Pet -> pet_owners, cascade"],
    ]);
  });

  test.each([
    [
      "bare columns",
      `The \`links\` table:\n\n${fence("", "code char(7) NOT NULL\nurl text\nPRIMARY KEY(code)")}`,
      "links(code, url)",
    ],
    [
      "a relation in brackets",
      `## Database schema\n${fence("", "links(\n  id, url text,\n  hits\n)")}`,
      "links(id, url, hits)",
    ],
    ["names between commas", "## Data model\n\n**`links`** table: `id`, `url` (long, or short).", "links(id, url)"],
    ["a tree", fence("", "links\n├── id: uuid (PK)\n└── url: text"), "links(id, url)"],
    [
      "Drizzle",
      fence("ts", 'const a = pgTable("links", {\n  id: uuid().primaryKey(),\n  to: text("url", { n: 1 }),\n});'),
      "links(id, url)",
    ],
    [
      "a type",
      `## Data models\n${fence("ts", "interface Link {\n  id: string;\n  url?: string;\n}\ninterface LinkDto {\n  id: string;\n  a: 1;\n}")}`,
      "Link(id, url)",
    ],
  ])("%s", async (_, text, expected) => {
    expect(tablesOf(await read(text))).toEqual([expected]);
  });

  test.each([
    ["int references teams(id) on delete set null", ["links.owner_id -> teams, set null"]],
    ["FK → Team", ["links.owner_id -> Team, unstated"]],
    ["uuid → auth.users", ["links.owner_id -> users, unstated"]],
    ["teams.id (cascadeOnDelete)", ["links.owner_id -> teams, cascade"]],
    ["foreign key to whoever made it", []],
  ])("a field that says %j refers to a table that is not defined", async (words, expected) => {
    const table = `## links\n\n| Column | Type |\n|-|-|\n| id | int PK |\n| owner_id | ${words} |`;
    expect(relationsOf(await read(table))).toEqual(expected);
  });

  test("a field that is marked FK refers to the table that has it as its key", async () => {
    const lists =
      "## Data model\n\n### time_slots\n- slot_id (PK)\n- hour (int)\n\n### visits\n- id (PK)\n- slot_id (FK)\n";
    expect(relationsOf(await read(lists))).toEqual(["visits.slot_id -> time_slots, unstated"]);
  });

  test("fields with no name above them are listed", async () => {
    expect((await read("- id: int (PK)\n- a: text\n")).unread).toMatchObject([{ about: "schema" }]);
  });

  test("a list of entities adds to a design, and makes none", async () => {
    const list = "## Key entities\n\n- **Shop**: sells\n- A **price tag** belongs to a shop.\n";
    expect((await read(list)).entities).toEqual([]);
    expect(relationsOf(await read(fence("sql", "CREATE TABLE t (id int);") + list))).toEqual([
      "price_tags -> Shop, unstated",
    ]);
  });
});

test("a picture of states holds up the check in a design, and not in a README", async () => {
  const picture = "## State machine\n\n![states](a.png)\n";
  const about = async (text) => (await read(text)).unread.map((item) => item.about);
  expect([await about(picture), await about(picture + fence("sql", "CREATE TABLE t (id int);"))]).toEqual([
    ["other"],
    ["lifecycle"],
  ]);
});

test("states with no transitions, and a query among DDL, are listed", async () => {
  const schema = fence("sql", "CREATE TABLE t (id int);\nINSERT INTO t VALUES (1);\nDELETE FROM t;");
  const design = await read(`${schema}\n## State machine\n\nA row is closed once it has been paid.\n`);
  expect(design.unread).toMatchObject([
    { about: "other", span: { line: 4 } },
    { about: "operation", span: { line: 9 } },
    { about: "lifecycle", span: { line: 7 } },
  ]);
});

testRuns(
  "no damage to a draft ends the run, and every span stays in the file",
  { quick: 40, all: 300 },
  async (runs) => {
    const blocks = [
      fence("prisma", PRISMA),
      fence("dbml", DBML),
      fence(
        "mermaid",
        "stateDiagram\n[*] --> constructor\nstate A {\nconstructor --> __proto__: x [y]\nstate B {\nA --> B\n}\n}\nB --> [*]",
      ),
      fence("mermaid", "erDiagram\nA ||--o{ B : x\nB {\nint a_id FK\n}"),
      fence("mermaid", "flowchart LR\nopen --> q{x}\nq --> closed & failed"),
      fence("", "open → held\n ↓      ↓\nclosed  done\n └─▶ open"),
      "| From | To |\n|-|-|\n| open | held |\n| any | closed |\n\n- id: int (PK)\n- b_id: FK → b.id\n",
    ];
    const damage = fc.array(fc.tuple(fc.nat(), fc.nat(12), fc.constantFrom("", "\n", "{", "}", '"', "|", "→")), {
      maxLength: 4,
    });
    const property = fc.asyncProperty(fc.constantFrom(...blocks), damage, async (block, cuts) => {
      const cut = (text, [at, length, filler]) =>
        text.slice(0, at % text.length) + filler + text.slice((at % text.length) + length);
      const text = `## Order state machine\n\n${cuts.reduce(cut, block)}`;
      const { entities, unread } = await read(text);
      const facts = entities.flatMap((entity) => [
        entity,
        ...entity.columns,
        ...entity.lifecycles.flatMap((each) => each.transitions),
      ]);
      for (const { span } of [...facts, ...unread])
        expect(0 <= span.start && span.start <= span.end && span.end <= text.length).toBe(true);
    });
    await fc.assert(property, { seed: 1, ...runs });
  },
);
