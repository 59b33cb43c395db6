import { expect, test } from "vitest";
import { audit } from "../../src/audit/audit.js";
import { readDesign } from "../../src/read/index.js";

const JOBS = "CREATE TABLE jobs (id int PRIMARY KEY, name varchar(20), worker int);";

async function reportOn(database, steps, more = "", rest = {}) {
  const design = { database, schema: JOBS + more, operations: { op: steps.split("; ") }, ...rest };
  return audit(await readDesign(JSON.stringify(design), "design.json"));
}

const refusals = ({ findings }) => findings.filter(({ rule }) => rule === "refused-statement");

test.each([
  [
    "postgres",
    "BEGIN; SELECT count(*) AS n FROM jobs WHERE worker = :w FOR UPDATE; COMMIT",
    "",
    /FROM \(SELECT \* FROM jobs WHERE worker = :w\s+\W*FOR UPDATE\)/,
    true,
  ],
  ["postgres", "DELETE FROM jobs WHERE worker IS NULL LIMIT 5", "", /id IN \(SELECT id/, true],
  ["postgres", "INSERT INTO jobs (id, name) VALUES (:id, :name) ON CONFLICT (name) DO NOTHING", "", /UNIQUE/i, true],
  [
    "postgres",
    "INSERT INTO jobs (id, name) VALUES (:id, :name) ON CONFLICT (name) DO NOTHING",
    "CREATE UNIQUE INDEX ON jobs (lower(name));",
    /\(lower\(name\)\)/,
    true,
  ],
  [
    "postgres",
    "INSERT INTO jobs (id, worker) VALUES (:id, 1) ON CONFLICT (id) DO UPDATE SET worker = worker + 1",
    "",
    /jobs\.worker \+ 1/,
    true,
  ],
  ["postgres", "INSERT IGNORE INTO jobs (id) VALUES (:id)", "", /ON CONFLICT DO NOTHING/, false],
  ["postgres", "LOCK TABLE jobs; SELECT id FROM jobs", "", /BEGIN/, false],
  [
    "postgres",
    "BEGIN; SELECT id FROM jobs; SET TRANSACTION ISOLATION LEVEL SERIALIZABLE; COMMIT",
    "",
    /after BEGIN/,
    false,
  ],
  ["postgres", "SELECT id FROM jobs", "DROP INDEX jobs_pkey;", /DROP CONSTRAINT jobs_pkey/, false],
  ["mysql", "INSERT INTO jobs (id) VALUES (:id) RETURNING id", "", /LAST_INSERT_ID/, false],
  ...[
    ["id AS note", /SELECT last_insert_id\(\) AS note/i],
    ["id, n", /SELECT id, n FROM notes WHERE id = last_insert_id\(\)/i],
  ].map(([items, code]) => [
    "mysql",
    `INSERT INTO notes (n) VALUES (1) RETURNING ${items}`,
    "CREATE TABLE notes (id int AUTO_INCREMENT PRIMARY KEY, n int);",
    code,
    true,
  ]),
  [
    "mysql",
    "INSERT INTO jobs (id) VALUES (:id) ON CONFLICT (id) DO UPDATE SET worker = 1",
    "",
    /ON DUPLICATE KEY UPDATE/,
    false,
  ],
  ["mysql", "BEGIN; SELECT pg_advisory_xact_lock(:id); COMMIT", "", /GET_LOCK/, false],
  [
    "mysql",
    "UPDATE jobs SET worker = :w WHERE id = (SELECT id FROM jobs WHERE worker IS NULL ORDER BY id LIMIT 1)",
    "",
    /:w WHERE worker IS NULL ORDER BY id LIMIT 1/,
    true,
  ],
  [
    "mysql",
    "SELECT id FROM jobs",
    "CREATE UNIQUE INDEX u ON jobs (name) WHERE worker IS NULL;",
    /CASE WHEN worker IS\s+NULL/,
    true,
  ],
  [
    "mysql",
    "BEGIN; SET TRANSACTION ISOLATION LEVEL SERIALIZABLE; SELECT id FROM jobs; COMMIT",
    "",
    /before BEGIN/,
    false,
  ],
  ["mysql", "LOCK TABLES jobs READ; DELETE FROM jobs WHERE id = :id; UNLOCK TABLES", "", /jobs WRITE/, false],
])("%s refuses %s %s", async (database, steps, more, code, verified) => {
  expect(refusals(await reportOn(database, steps, more))).toMatchObject([
    { severity: "high", confidence: "confirmed", fixes: [{ code: expect.stringMatching(code), verified }] },
  ]);
});

test.each([
  [
    "postgres",
    "INSERT INTO jobs (id, name) VALUES (:id, :n) ON CONFLICT (name) WHERE worker IS NULL DO NOTHING",
    "CREATE UNIQUE INDEX ON jobs (name) WHERE (worker IS NULL);",
  ],
  [
    "postgres",
    "INSERT INTO jobs (id, name) VALUES (:id, :n) ON CONFLICT (lower(name)) DO NOTHING",
    "CREATE UNIQUE INDEX ON jobs (lower((name)::text));",
  ],
  ["postgres", "INSERT INTO jobs (id) VALUES (:id) ON CONFLICT ON CONSTRAINT jobs_pkey DO NOTHING", ""],
  [
    "postgres",
    "INSERT INTO jobs (id, name) VALUES (:id, :n) ON CONFLICT (name) DO NOTHING",
    "CREATE UNIQUE INDEX ON jobs (name COLLATE other);",
  ],
  ["postgres", "UPDATE jobs SET name = 'on duplicate key update' WHERE worker IS DISTINCT FROM :w", ""],
  ["mysql", "UPDATE jobs SET worker = (SELECT n FROM (SELECT count(*) AS n FROM jobs) d) WHERE id = :id", ""],
  ["mysql", "INSERT INTO jobs (id) SELECT :id WHERE NOT EXISTS (SELECT 1 FROM jobs WHERE id = :id)", ""],
  ["mysql", "SELECT id FROM jobs WHERE now() > now() - INTERVAL '5' MINUTE", ""],
])("%s takes %s", async (database, steps, more) => {
  expect(refusals(await reportOn(database, steps, more))).toEqual([]);
});

test("where no database is named it asks, and the answer names one", async () => {
  const steps = "DELETE FROM jobs WHERE worker IS NULL LIMIT 5";
  const report = await reportOn(undefined, steps);
  const { id } = report.questions.find(({ text }) => text.startsWith("Which database"));
  expect(refusals(report)).toEqual([]);
  for (const [key, count] of [
    ["A", 1],
    ["B", 0],
  ]) {
    const answered = await reportOn(undefined, steps, "", { answers: { [id]: key } });
    expect(refusals(answered)).toHaveLength(count);
    expect(answered.questions.map((question) => question.id)).not.toContain(id);
  }
});

test("a finding that a transaction would prevent names the engine that has none", async () => {
  const steps = "BEGIN; UPDATE fobs SET tokens = tokens - 1 WHERE id = :id AND tokens > 0; require rows = 1";
  const { findings } = await reportOn(
    "mysql",
    `${steps}; INSERT INTO washes (fob) VALUES (:id); COMMIT`,
    `CREATE TABLE fobs (id int PRIMARY KEY, tokens int NOT NULL) ENGINE = MyISAM;
     CREATE TABLE washes (id int AUTO_INCREMENT PRIMARY KEY, fob int NOT NULL);`,
  );
  const { message, fixes } = findings.find(({ rule }) => rule === "partial-write");
  expect(message).toContain("fobs is a MyISAM table, which no transaction covers.");
  expect(fixes[0].code).toBe("ALTER TABLE fobs ENGINE = InnoDB;");
});
