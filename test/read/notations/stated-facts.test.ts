import { expect, test } from "vitest";
import { audit } from "../../../src/audit/audit.js";
import { fence, read } from "../prose/read.js";

const ARROWS = "## Parcel state machine\n\n1. `NEW -> SENT`\n2. `SENT -> DELIVERED`\n3. `SENT -> LOST`\n\n";
const DIAGRAM = (lines) => `## Parcel states\n${fence("mermaid", `stateDiagram-v2\n${lines}`)}`;
const lifecycleIn = async (text) => (await read(text)).entities[0].lifecycles[0];

test.each(["### Parcel States (per attempt)", "### States of a parcel", "Each status that a parcel can have:"])(
  "a state under %j that no transition touches is unreachable",
  async (label) => {
    const list = ["NEW", "SENT", "DELIVERED", "LOST", "HELD"].map((name) => `- \`${name}\`: what it says`).join("\n");
    const { findings } = audit(await read(`${ARROWS}${label}\n\n${list}`));
    expect(findings).toMatchObject([{ rule: "unreachable-state", message: expect.stringContaining("HELD") }]);
  },
);

test.each([
  "4. `DELIVERED|LOST`  \n   Terminal states for the parcel",
  "The terminal states of a parcel are `DELIVERED` and `LOST`.",
  "### Terminal\n\n- `DELIVERED`\n- `LOST`: nobody knows",
  "| Kind | States |\n|---|---|\n| Terminal | `DELIVERED`, `LOST` |",
  "There are no transitions out of `DELIVERED` or `LOST`.",
  fence("", "DELIVERED: terminal\nLOST: terminal"),
])("%j names the ends, which are not asked for again", async (text) => {
  const design = await read(ARROWS + text);
  expect(design.entities[0].lifecycles[0].terminal.toSorted()).toEqual(["DELIVERED", "LOST"]);
  expect(audit(design).questions.map(({ id }) => id)).not.toContainEqual(expect.stringMatching(/^terminal/));
});

test.each([
  "[*] --> new:::calm;\nnew:::calm --> sent:::busy;\nsent --> [*];",
  "[*] --> new;\nnew:::calm;\nsent:::busy,bold;\nnew --> sent: post;\nsent --> [*];\nclassDef calm fill:#fff;",
  "[*] --> new; new --> sent; sent --> [*]",
])("styles and semicolons change nothing in %j", async (lines) => {
  expect(await read(DIAGRAM(lines))).toMatchObject({ unread: [] });
  expect(await lifecycleIn(DIAGRAM(lines))).toMatchObject({
    states: [{ name: "new" }, { name: "sent" }],
    transitions: [{ from: "new", to: "sent" }],
    terminal: ["sent"],
  });
});

test.each([
  ["Rows live in MySQL 8.", "mysql"],
  [fence("mermaid", "sequenceDiagram\nparticipant DB as MariaDB\nAPI->>DB: Insert parcel"), "mysql"],
  ["| Part | Choice |\n|---|---|\n| Store | MySQL |", "mysql"],
  ["We chose PostgreSQL rather than MySQL.", "postgres"],
  ["We moved from PostgreSQL to MySQL.", "mysql"],
  ["It runs on MySQL or PostgreSQL.", "postgres"],
])("%j gives %s", async (text, database) => {
  expect((await read(ARROWS + text)).database).toBe(database);
});

test("a database that is not simulated is named", async () => {
  const { assumptions } = await read(`${ARROWS}Rows live in Cassandra.`);
  expect(assumptions.map(({ text }) => text)).toContainEqual(expect.stringContaining("names Cassandra"));
});

test.each([
  ["top_ups", "amount_cents bigint", true],
  ["wallets", "balance numeric", true],
  ["gifts", "total int, currency text", true],
  ["dishes", "price_cents int", false],
  ["prices", "amount int", false],
  ["ingredients", "amount numeric, unit text", false],
])("a cascade into %s (%s) is a bomb: %s", async (table, columns, isBomb) => {
  const sql = `CREATE TABLE owners (id int PRIMARY KEY);
CREATE TABLE ${table} (id int PRIMARY KEY, owner_id int REFERENCES owners ON DELETE CASCADE, ${columns});`;
  const bombs = audit(await read(fence("sql", sql))).findings.filter(({ rule }) => rule === "cascade-bomb");
  expect(bombs.map(({ confidence }) => confidence)).toEqual(isBomb ? ["suspected"] : []);
});
