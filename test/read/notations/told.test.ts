import { expect, test } from "vitest";
import { audit } from "../../../src/audit/audit.js";
import { fence, read, relationsOf, tablesOf, unreadLines } from "./facts.js";

const rulesIn = async (text) => audit(await read(text)).findings.map(({ rule, line }) => `${rule}:${line}`);
const PARCEL = `# Parcel states\n${fence("mermaid", "stateDiagram-v2\n[*] --> packed\npacked --> sent\nsent --> delivered\ndelivered --> [*]")}`;

test.each(["yaml", ""])("the format in a fence tagged '%s' is pointed out, and is no entity", async (tag) => {
  const design = await read(
    `# Data model\n${fence(tag, "entities:\n  pets:\n    fields:\n      id: int primary key\n      age: int")}`,
  );
  expect([design.entities, unreadLines(design)]).toEqual([[], [2]]);
});

test("fields that say what they refer to need no key", async () => {
  const design = await read(
    "## Entities\n### Visit\n- **pet_id**: Reference to `Pet`.\n- **vet_id**: Reference to `Doctor`.",
  );
  expect(relationsOf(design)).toEqual(["Visit.pet_id -> Pet, unstated", "Visit.vet_id -> Doctor, unstated"]);
});

test("headings for parts of an entity lead up to its name", async () => {
  const design = await read(`# Badge
## Entity structure
### Primary fields
- **label**: What it says
- **earned_at**: When it was earned
### Relationships
- **team_id**: References the team that gave it
- **player_id**: References the player who has it`);
  expect(tablesOf(design)).toEqual(["Badge(label, earned_at, team_id, player_id)"]);
  expect(relationsOf(design)).toEqual(["Badge.team_id -> team, unstated", "Badge.player_id -> player, unstated"]);
});

test("sentences name tables in a design, and make none", async () => {
  const body =
    "The `farms` table stores farms.\n\nThe `barns` table holds barns.\n## Relationships\n- A farm may own one or more barns";
  expect(relationsOf(await read(PARCEL + body))).toEqual(["barns -> farms, unstated"]);
  expect((await read(`# Tractor\n${body}`)).entities).toEqual([]);
});

test("a sentence about deletion relates sketches", async () => {
  const design = await read(`${PARCEL}
## Domain model
- A **depot** is a building.
- A **van** is a vehicle.

A depot cannot be deleted while a van is based there.`);
  expect(relationsOf(design)).toEqual(["van -> depot, restrict"]);
});

test("a role before a table's name makes a reference, and a vendor does not", async () => {
  const sql =
    "CREATE TABLE songs (id int PRIMARY KEY);\nCREATE TABLE bands (id int PRIMARY KEY, featured_song_id int, spotify_song_id int);";
  const { entities } = await read(fence("sql", sql));
  expect(entities[1].references).toMatchObject([{ columns: ["featured_song_id"], parent: "songs", inferred: true }]);
});

test("a state that only a sentence has is implicit, unless the sentence denies it", async () => {
  expect(await rulesIn(`${PARCEL}\nAny parcel may move to the \`lost\` state.`)).toEqual(["implicit-state:10"]);
  expect(await rulesIn(`${PARCEL}\nA parcel never moves to the \`lost\` state.`)).toEqual([]);
});

test("a list under 'State descriptions' belongs to the lifecycle above it", async () => {
  const list = ["packed", "sent", "delivered", "held"].map((name) => `- **${name}** - some words`).join("\n");
  expect(await rulesIn(`${PARCEL}## State descriptions\n${list}`)).toContain("unreachable-state:13");
});

test("a map with entries for its ends lists all the states", async () => {
  const map = (ends) =>
    `# Order states\n${fence("js", `TRANSITIONS = {\ndraft: ["sent"],\nsent: ["paid", "failed"],\n${ends}}`)}`;
  expect(await rulesIn(map("paid: []"))).toContain("implicit-state:5");
  expect(await rulesIn(map(""))).not.toContain("implicit-state:5");
});
