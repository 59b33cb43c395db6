import { expect, test } from "vitest";
import { refusalsIn } from "../../src/analysis/refusals.js";
import { readDesign } from "../../src/read/index.js";
import { printDesign } from "../../src/write/yaml.js";
import { sampledEach } from "../tiers.js";
import { afterFixing, designOf, findingsOf, idsOf, reportOn, reportOnFixture } from "./auditing.js";

const ENTITIES = {
  jobs: { fields: { id: "int primary key", owner: "int", tries: "int not null" }, constraints: ["index (owner)"] },
  runs: { fields: { job: "int not null", at: "int not null" }, constraints: ["primary key (job, at)"] },
};

const causesOf = async (database, steps, entities = {}) =>
  refusalsIn(
    await designOf({ database, entities: { ...ENTITIES, ...entities }, operations: { op: steps.split("; ") } }),
  ).map(({ cause }) => cause);

const RAISE = "UPDATE jobs SET tries = tries + 1 WHERE id = :id";
const PICK = "UPDATE jobs SET owner = :me WHERE id = (SELECT id FROM jobs WHERE owner IS NULL ORDER BY id LIMIT 1)";

test.each([
  ["sqlite", "SELECT id FROM jobs FOR UPDATE", "locking-read"],
  ["sqlite", "BEGIN; LOCK TABLE jobs; COMMIT", "lock tables"],
  ["sqlite", "INSERT IGNORE INTO jobs (id, tries) VALUES (:id, 0)", "spelling"],
  ["sqlite", "INSERT INTO jobs (id, tries) VALUES (:id, 0) ON CONFLICT (tries) DO NOTHING", "conflict-target"],
  ["postgres", `BEGIN IMMEDIATE; ${RAISE}; COMMIT`, "begin-immediate"],
  ["postgres", "REPLACE INTO jobs (id, tries) VALUES (:id, 0)", "replace"],
  ["mysql", "INSERT OR IGNORE INTO jobs (id, tries) VALUES (:id, 0)", "spelling"],
  ["mongodb", "SELECT id FROM jobs FOR UPDATE", "locking-read"],
  ["mongodb", "INSERT INTO runs (job, at) SELECT id, 1 FROM jobs", "write-reads"],
  ["mongodb", "DELETE FROM jobs WHERE owner IS NULL LIMIT 5", "limited-write"],
  ["mongodb", "BEGIN; SAVEPOINT s; COMMIT", "savepoint"],
  ["dynamodb", "DELETE FROM runs WHERE job = :id", "whole-key"],
  ["dynamodb", "UPDATE jobs SET id = 2 WHERE id = :id", "changed-key"],
  ["dynamodb", "SELECT tries FROM jobs JOIN runs ON job = id", "join"],
  ["dynamodb", PICK, "write-reads"],
  ["dynamodb", "consistent SELECT id FROM jobs WHERE owner = :me", "consistent-index"],
  ["dynamodb", "INSERT INTO jobs (id, tries) VALUES (:id, 0) ON CONFLICT (owner) DO NOTHING", "conflict-target"],
  ["dynamodb", `BEGIN; SELECT at FROM runs WHERE job = :id AND at = 1; ${RAISE}; COMMIT`, "read-in-transaction"],
  ["dynamodb", `BEGIN; require EXISTS (SELECT 1 FROM runs WHERE job = :id); ${RAISE}; COMMIT`, "query-in-transaction"],
  ["dynamodb", `BEGIN; ${RAISE}; ${RAISE}; COMMIT`, "item-twice"],
  ["dynamodb", `BEGIN; ${RAISE} RETURNING tries; COMMIT`, "returning"],
  ["dynamodb", `BEGIN; ${RAISE}; require rows = 1; call pay(:id); COMMIT`, "open-transaction"],
])("%s refuses %s", async (database, steps, cause) => {
  expect(await causesOf(database, steps)).toEqual([cause]);
});

test.each([
  ["sqlite", `PRAGMA busy_timeout = 5000; BEGIN EXCLUSIVE; SAVEPOINT s; ${PICK} RETURNING id; RELEASE s; COMMIT`],
  ["sqlite", "DELETE FROM runs WHERE at < unixepoch('now', '-' || :days || ' days')"],
  ["mongodb", PICK],
  ["mongodb", "UPDATE jobs SET owner = :me WHERE owner IS NULL ORDER BY id LIMIT 1 RETURNING id"],
  ["mongodb", "consistent SELECT tries FROM jobs JOIN runs ON job = id"],
  ["dynamodb", "consistent SELECT count(*) AS n FROM runs WHERE job = :id"],
  ["dynamodb", "BEGIN; SELECT tries FROM jobs WHERE id = :a; SELECT owner FROM jobs WHERE id = :b; COMMIT"],
  ["dynamodb", `BEGIN; require NOT EXISTS (SELECT 1 FROM runs WHERE job = :id AND at = 1); ${RAISE}; COMMIT`],
])("%s takes %s", async (database, steps) => {
  expect(await causesOf(database, steps)).toEqual([]);
});

test.each([
  ["mongodb", "int references jobs", ["foreign-key"]],
  ["mongodb", "int unique check (n > 0)", []],
  ["dynamodb", "int unique check (n > 0)", ["unique-key", "check"]],
  ["dynamodb", "text check (n in ('a', 'b'))", []],
])("on %s, a column `%s` is refused for %j", async (database, n, causes) => {
  expect(await causesOf(database, RAISE, { notes: { fields: { id: "int primary key", n } } })).toEqual(causes);
});

sampledEach(
  test,
  [
    ["systems/sqlite-read-then-write", /^BEGIN IMMEDIATE$/],
    ["systems/dynamodb-unique-by-index", /TransactWriteItems.*attribute_not_exists\(email\)/s],
    ["systems/mongodb-upsert-without-index", /^db\.sensor_states\.createIndex\(\{sensor: 1\}, \{unique: true\}\)$/],
    ["engines/dynamodb-quota", /ConditionExpression: version = :seen_version/],
    ["engines/dynamodb-count-then-put", /TransactWriteItems.*ConditionExpression: turn = :seen_turn/s],
    ["engines/dynamodb-read-after-write", /ConsistentRead: true/],
    ["engines/mongodb-find-then-save", /findOneAndUpdate\(.*stock: \{\$gte: n\}/s],
    ["engines/mongodb-snapshots-do-not-conflict", /\$inc: \{turn: 1\}/],
    ["engines/mongodb-no-cascade", /deleteMany\(\{post_id: id\}\)/],
    ["engines/sqlite-replace-cascades", /ON CONFLICT \(url\)\s+DO UPDATE/],
  ],
  2,
)("the first fix of %s is verified, and in the engine's own terms", async (name, code) => {
  const [{ fixes }] = (await reportOnFixture(`${name}.flawed.yaml`)).findings;
  expect(fixes[0]).toMatchObject({ verified: true, code: expect.stringMatching(code) });
  expect(fixes.map((fix) => fix.code).join()).not.toMatch(/FOR UPDATE|advisory|ISOLATION|ALTER TABLE/);
});

test("a write to any table fails a SQLite transaction that has read, and one that wrote first waits", async () => {
  const withSteps = (steps) => ({
    database: "sqlite",
    entities: ENTITIES,
    operations: {
      tidy: { trigger: "poll", singleton: true, steps: ["BEGIN", ...steps, "COMMIT"] },
      log: "INSERT INTO runs (job, at) VALUES (:job, :at)",
    },
  });
  const steps = ["SELECT count(*) AS n FROM jobs", "UPDATE jobs SET tries = 0"];
  expect(idsOf(await reportOn(withSteps(steps)), "deadlock")).toEqual(["deadlock:tidy:write-lock"]);
  expect(idsOf(await reportOn(withSteps(steps.toReversed())), "deadlock")).toEqual([]);
});

test("a locking read on SQLite becomes BEGIN IMMEDIATE", async () => {
  const steps = [
    "BEGIN",
    "SELECT tries FROM jobs WHERE id = :id FOR UPDATE",
    "UPDATE jobs SET tries = :tries + 1 WHERE id = :id",
    "COMMIT",
  ];
  const text = await afterFixing(
    { database: "sqlite", entities: ENTITIES, operations: { op: steps } },
    "refused-statement",
  );
  expect(text).toContain("BEGIN IMMEDIATE SELECT tries FROM jobs WHERE id = :id UPDATE");
});

const DECKS = {
  database: "sqlite",
  schema: `CREATE TABLE decks (id integer PRIMARY KEY);
    CREATE TABLE cards (id integer PRIMARY KEY, deck integer NOT NULL REFERENCES decks ON DELETE CASCADE);`,
  operations: { remove: ["DELETE FROM decks WHERE id = :id"] },
};
const PRAGMA = "unstated:foreign_keys_on";

test.each([
  ["nothing", DECKS, "asked"],
  [
    "a dump's OFF",
    { ...DECKS, schema: `PRAGMA foreign_keys=OFF; BEGIN TRANSACTION; ${DECKS.schema} COMMIT;` },
    "asked",
  ],
  ["ON", { ...DECKS, schema: `PRAGMA foreign_keys = ON; ${DECKS.schema}` }, "kept"],
  ["OFF", { ...DECKS, schema: `PRAGMA foreign_keys = 0; ${DECKS.schema}` }, "orphans"],
  [
    "ON as a step",
    { ...DECKS, operations: { remove: ["PRAGMA foreign_keys = ON", ...DECKS.operations.remove] } },
    "kept",
  ],
  [
    "ON inside BEGIN",
    { ...DECKS, operations: { remove: ["BEGIN", "PRAGMA foreign_keys = ON", ...DECKS.operations.remove, "COMMIT"] } },
    "orphans",
  ],
  ["no, as an answer", { ...DECKS, answers: { [PRAGMA]: "B" } }, "orphans"],
])("where a design says %s of foreign keys on SQLite", async (_, design, result) => {
  for (const report of [await reportOn(design), await reportOn(printDesign(await designOf(design)))]) {
    const atStake = report.questions.find(({ id }) => id === PRAGMA)?.atStake ?? [];
    expect(atStake.some(({ rule }) => rule === "orphan-records")).toBe(result === "asked");
    expect(findingsOf(report, "orphan-records").length > 0).toBe(result === "orphans");
  }
});

test("on MongoDB the documents before a refused one stay written", async () => {
  const report = await reportOn({
    database: "mongodb",
    entities: { jobs: { fields: { id: "int primary key", tries: "int not null check (tries >= 0)" } } },
    operations: { lower: "UPDATE jobs SET tries = tries - 1" },
    invariants: { "the first is kept": "SELECT id FROM jobs WHERE id = 1 AND tries = 6" },
    scenarios: {
      one: {
        given: {
          jobs: [
            { id: 1, tries: 7 },
            { id: 2, tries: 0 },
          ],
        },
        requests: [{ lower: {} }],
        expect: ["failed"],
      },
    },
  });
  const [{ timeline }] = findingsOf(report, "invariant-violation");
  expect(timeline.map(({ text }) => text)).toEqual(["take 1 from tries", "the row breaks a CHECK of jobs, failed"]);
});

test("each store has its own engine, and a statement reaches only one", async () => {
  const entities = { jobs: ENTITIES.jobs, runs: { ...ENTITIES.runs, store: "Edge" } };
  const design = (steps) =>
    designOf({ stores: { main: "sqlite", edge: "dynamodb" }, entities, operations: { op: steps } });
  const refused = async (steps) => refusalsIn(await design(steps)).map(({ engine, cause }) => `${engine} ${cause}`);
  expect(await refused(["BEGIN IMMEDIATE", "DELETE FROM jobs", "DELETE FROM runs", "COMMIT"])).toEqual([
    "dynamodb whole-key",
  ]);
  expect(await refused(["SELECT id FROM jobs JOIN runs ON job = id"])).toEqual(["sqlite other-store"]);
  expect(await designOf(printDesign(await design([RAISE])))).toMatchObject({
    database: "sqlite",
    stores: new Map([
      ["main", "sqlite"],
      ["edge", "dynamodb"],
    ]),
  });
  const other = await designOf({
    database: "dynamodb",
    stores: { edge: "other" },
    entities,
    operations: { op: "DELETE FROM runs" },
  });
  expect(refusalsIn(other)).toEqual([]);
  await expect(designOf({ stores: { egde: "dynamodb" }, entities })).rejects.toThrow(/does not list `Edge`/);
});

test.each([
  ["Rows live in DynamoDB.", "dynamodb"],
  ["We use Mongoose on MongoDB Atlas.", "mongodb"],
  ["Each tenant has a SQLite file.", "sqlite"],
  ["```sql\nCREATE TABLE a (id INTEGER PRIMARY KEY AUTOINCREMENT);\n```", "sqlite"],
  ["Sessions are in DynamoDB.\n\n```sql\nCREATE TABLE a (id int PRIMARY KEY);\n```", "postgres"],
])("a document that says %j is for %s", async (text, database) => {
  const design = await readDesign(
    `# Orders\n\n${text}\n\n\`\`\`mermaid\nstateDiagram-v2\n[*] --> open\nopen --> done\n\`\`\`\n`,
    "design.md",
  );
  expect(design.database).toBe(database);
});

test("no transaction that prose leaves open keeps a read on DynamoDB", async () => {
  const steps =
    "1. Read the card.\n2. If the balance is below the amount, reject.\n3. Subtract the amount from the balance and save the card.\n4. Insert a redemption record.";
  const text = `# Gift cards\n\nCards are stored in DynamoDB.\n\n## cards\n\n| Column | Type |\n|-|-|\n| id | int PK |\n| balance | int |\n\n## Redeem\n\n${steps}\n`;
  const [{ steps: read }] = (await readDesign(text, "design.md")).operations;
  const kinds = read.flatMap(({ kind, statement }) => statement?.kind ?? (kind === "begin" ? kind : []));
  expect(kinds).toEqual(["select", "begin", "update", "insert"]);
});

test("a partial index for MongoDB tests a flag by equality", async () => {
  const { findings } = await reportOn(`database: mongodb
entities:
  rides: {fields: {id: uuid primary key, scooter: int not null, ended: boolean not null default false}}
operations:
  ride: |
    SELECT id FROM rides WHERE scooter = :scooter AND NOT ended
    require rows = 0
    INSERT INTO rides (id, scooter) VALUES (uuid(), :scooter)
`);
  const { fixes } = findings.find(({ rule }) => rule === "duplicate-creation");
  expect(fixes[0].code).toContain("partialFilterExpression: {ended: false}");
});

test("a write of several documents on MongoDB may take parameters", async () => {
  const report = await reportOn(`database: mongodb
entities:
  items: {fields: {id: int primary key, shelf: int not null, price: int not null}}
operations:
  reprice: UPDATE items SET price = :price WHERE shelf = :shelf`);
  expect(report.summary.operations).toHaveLength(1);
  expect(report.checks.flatMap(({ gaps }) => gaps)).toEqual([]);
});
