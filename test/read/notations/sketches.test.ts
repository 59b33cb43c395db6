import { expect, test } from "vitest";
import { fence, keysOf, read, relationsOf, tablesOf } from "./facts.js";

const table = (...rows) => {
  const [header, ...body] = rows.map((row) => `| ${row} |`);
  return `${[header, header.replace(/[^|]+/g, "-"), ...body].join("\n")}\n\n`;
};
const named = (...names) =>
  `## Tables\n${names.map((name) => `### ${name}\n${table("Field | Notes", "label | text", "size | any")}`).join("")}`;

test("the column for defaults may hold constraints, zero and false", async () => {
  const rows = [
    "id | int | PK",
    "farm | int | NOT NULL, FK → farms(id)",
    "hens | int | 0",
    "open | bool | false",
    "note | text | -",
  ];
  const design = await read(`## Coop\n${table("Column | Type | Default", ...rows)}`);
  expect(relationsOf(design)).toEqual(["Coop.farm -> farms, unstated"]);
  expect(design.entities[0].columns.slice(2).map((column) => column.default?.value)).toEqual([0, false, undefined]);
});

test("under 'Tables' fields need no key or type", async () => {
  const design = await read(named("`coops`", "Search request"));
  expect(design.entities.map(({ name }) => name)).toEqual(["coops"]);
});

test("a row may give an entity, with its fields in one cell and its keys in another", async () => {
  const rows = [
    "`coop` | `id`, `farm_id` (FK `farm`), `name` | unique (farm_id, name)",
    "`perch` | `coop_id` PK, `slot` PK, `height` | ",
  ];
  const design = await read(table("Table | Columns | Rules", ...rows));
  expect(tablesOf(design)).toEqual(["coop(id, farm_id, name)", "perch(coop_id, slot, height)"]);
  expect(design.entities.slice(0, 2).map(keysOf)).toMatchObject([
    expect.arrayContaining(["unique farm_id,name"]),
    ["primary coop_id,slot"],
  ]);
  expect(relationsOf(design)).toEqual(["coop.farm_id -> farm, unstated"]);
});

test("a key on the first line of a fence is no title", async () => {
  expect(tablesOf(await read(`## Collections\n### hens\n${fence("", "_id\nname\nbornAt")}`))).toEqual([
    "hens(_id, name, bornAt)",
  ]);
});

test.each([
  ["a sentence", "### Notes\nOne farm has many coops and sheds.\n\nA coop has many hens."],
  ["a chain", `## Relationships\n${fence("", "Shed >-- Farm --< Coop --< Hen")}`],
  ["a tree", `## Relationships\n${fence("", "Farm\n ├── 1:N Coop\n │    └── 1:N Hen\n └── 1:N Shed")}`],
])("%s gives several relations", async (_, text) => {
  const design = await read(named("Farm", "Coop", "Shed", "Hen") + text);
  expect(relationsOf(design)).toEqual(["Coop -> Farm, unstated", "Shed -> Farm, unstated", "Hen -> Coop, unstated"]);
  expect(design.unread).toEqual([]);
});

test("an item may list a table's fields, and each clause about deletion stands alone", async () => {
  const design = await read(`## Data model
- \`farms\` — id, full_name
- \`coops\` — id, \`owner_id\` → \`farms\`
- \`hens\`: id, \`coop_id\` → \`coops\`

Deleting a farm deletes its coops; deleting a coop deletes its hens.`);
  expect(relationsOf(design)).toEqual(["coops.owner_id -> farms, cascade", "hens.coop_id -> coops, cascade"]);
});

test("a lifecycle under a type's name belongs to the column of that type", async () => {
  const fields = table("Field | Type", "id | uuid PK", "stage | LayStatus");
  const { entities } = await read(`## Clutch\n${fields}## LayStatus\n\`PENDING → COLLECTED → SOLD\``);
  expect(entities).toMatchObject([{ name: "Clutch", lifecycles: [{ field: "stage" }] }]);
});

test("a bare name labels a list", async () => {
  const design = await read("## Poultry care\nNestBoxes\n- id (PK)\n- height\n\nEggs\n- id (PK)\n- nest_box_id (FK)");
  expect(relationsOf(design)).toEqual(["Eggs.nest_box_id -> NestBoxes, unstated"]);
});

test("under a table's name in code, labels group its fields", async () => {
  const groups = `**Identity**\n${fence("sql", "id int PRIMARY KEY\nring varchar(9)")}**Origin**\n${fence("sql", "farm_id bigint\nborn_at date")}`;
  expect(tablesOf(await read(`## \`hens\`\n${groups}`))).toEqual(["hens(id, ring, farm_id, born_at)"]);
});

test("a branch under a chain hangs from the entity above it", async () => {
  const design = await read(
    `${named("Farm", "Coop", "Shed")}## Relationships\n${fence("", "Farm --< Coop\n └── 1:N Shed")}`,
  );
  expect(relationsOf(design)).toEqual(["Coop -> Farm, unstated", "Shed -> Farm, unstated"]);
});

test("a full stop in a quoted name is no schema's", async () => {
  const { entities } = await read(fence("mermaid", 'erDiagram\n"St. Hen" ||--o{ farm.egg : lays'));
  expect(entities.map(({ name }) => name).sort()).toEqual(["St. Hen", "egg"]);
});

test.each([
  [
    "brackets",
    "- `farms`: Land that is worked (`id` PK, `name`).\n- `coops`: One for each flock (`id` PK, `farm_id` FK).",
  ],
])("fields are read from %s", async (_, text) => {
  const design = await read(`## Tables\n${text}`);
  expect(tablesOf(design)).toEqual(["farms(id, name)", "coops(id, farm_id)"]);
  expect(relationsOf(design)).toEqual(["coops.farm_id -> farms, unstated"]);
});

test.each([
  ["numbered names", "1. farms\n\n- id (PK)\n- name"],
  ["worded names", "### Hen\n- Hen ID\n- Date of Birth"],
  ["migrations", '### farms\n- integer "id"\n- string "name"'],
  ["words", "### Farms\nA table that holds farms.\n- A foreign key to the owners table"],
])("a table that is given in %s is listed as not read", async (_, text) => {
  const design = await read(`${fence("sql", "CREATE TABLE t (id int);")}## Tables\n${text}`);
  expect([tablesOf(design), design.unread.length > 0]).toEqual([["t(id)"], true]);
});

test("a heading over some columns may name their table in brackets", async () => {
  const rows = table("Column | Type", "locked_by | text", "locked_until | timestamptz");
  const design = await read(`## Claiming Columns (emails table)\n${rows}## Claiming Columns (events table)\n${rows}`);
  expect(design.entities.map(({ name }) => name)).toEqual(["emails", "events"]);
});

test("a sentence that starts with a name in code introduces that table", async () => {
  const rows = table("Column | Type", "id | integer", "kind | text");
  const design = await read(`## Claims ledger\n### Table\n\`claims\`, created by migration 7:\n\n${rows}`);
  expect(design.entities.map(({ name }) => name)).toEqual(["claims"]);
});

test("a list of routes is no table", async () => {
  const routes = ["POST /hooks` - register (url, id)", "GET /hooks` - list", "DELETE /hooks/{id}` - remove, by id"];
  expect((await read(`# Data model\n## Hook\n${routes.map((route) => `- \`${route}\n`).join("")}`)).entities).toEqual(
    [],
  );
});

test.each([
  ["varchar | one of: new, done", true],
  ["enum('new', 'done') | its state", undefined],
  ["text | CHECK (status IN ('new', 'done'))", undefined],
])("the values of `%s` are unchecked: %s", async (cells, isUnchecked) => {
  const design = await read(`## Jobs\n${table("Column | Type | Notes", "id | int | PK", `status | ${cells}`)}`);
  const { allowed, isUnchecked: actual } = design.entities[0].columns[1];
  expect([allowed, actual]).toEqual([["new", "done"], isUnchecked]);
});

test("a field that is set only later may be NULL", async () => {
  const rows = table("Field | Type | Notes", "id | int | Non-null.", "ended | timestamp | Non-null once it is over.");
  const [{ columns }] = (await read(`## Table \`visits\`\n${rows}`)).entities;
  expect(columns.map(({ notNull }) => notNull)).toEqual([true, false]);
});

test("a slash inside a label's brackets starts no effect", async () => {
  const edges = "[*] --> running\nrunning --> failed: error (exit / timeout)\nrunning --> done: exit (0) / notify";
  const [{ lifecycles }] = (await read(`## Job\n\`\`\`mermaid\nstateDiagram-v2\n${edges}\n\`\`\`\n`)).entities;
  expect(lifecycles[0].transitions.map(({ event, effects }) => [event, effects])).toEqual([
    ["error (exit / timeout)", []],
    ["exit (0)", ["notify"]],
  ]);
});

const COOPS =
  "## Schema\n### coops\n- `id` (Primary Key): its number\n- `farm_id` (Foreign Key): references farms.id\n";
const columnsOf = ({ entities }) => entities.find(({ name }) => name === "coops").columns.map(({ name }) => name);

test.each([
  "- `idx_coops_name` - lookups\n- `idx_coops_farm_id` - foreign key, for joins\n",
  "- `coops_pkey` - primary key\n- `coops_farm_id_idx` - for joins\n",
  table("Name | Purpose", "ix_coops_name | lookups", "ix_coops_farm_id | foreign key, for joins"),
])("names of indexes are no columns: %j", async (list) => {
  expect(columnsOf(await read(`${COOPS}\n## Tuning\n**Coops Table:**\n\n${list}`))).toEqual(["id", "farm_id"]);
});

test("a column may be called `key` or `index`", async () => {
  const design = await read(`${COOPS}- \`key\`: opens it\n- index (int): its place\n- Unique key (farm_id, key)\n`);
  expect(columnsOf(design)).toEqual(["id", "farm_id", "key", "index"]);
  expect(keysOf(design.entities[0]).join()).toMatch(/farm_id, ?key/);
});

test("a key that is noted beside a type is no part of the type", async () => {
  const rows = ["id | uuid (PK)", "tag | varchar(8) (UNIQUE)", "weight | numeric (5, 2)"];
  const design = await read(`## Coop\n${table("Column | Type", ...rows)}`);
  expect(design.entities[0].columns.map(({ type }) => type)).toEqual(["uuid", "varchar(8)", "numeric (5, 2)"]);
  expect(design.entities[0].keys.map(({ kind }) => kind)).toEqual(["primary", "unique"]);
});
