import { expect, it } from "vitest";
import { afterFixing, findingsOf, reportOn } from "../checks/auditing.js";

const FOLDERS = {
  folders: {
    fields: { id: "int primary key", n: "int not null default 0" },
    mirrors: { n: "SELECT count(*) FROM notes WHERE folder_id = :id" },
  },
  notes: { fields: { id: "int primary key", folder_id: "int not null references folders on delete restrict" } },
};

const members = (database, upsert) => ({
  database,
  entities: {
    members: {
      fields: { id: "int primary key", state: "varchar(9) not null default 'in'" },
      lifecycle: { initial: "in", terminal: ["banned"], transitions: ["in -> out", "out -> in", "in -> banned"] },
    },
  },
  operations: {
    join: `INSERT INTO members (id) VALUES (:id) ${upsert} state = 'in'`,
    leave: "UPDATE members SET state = 'out' WHERE id = :id AND state = 'in'",
    ban: "UPDATE members SET state = 'banned' WHERE id = :id AND state = 'in'",
  },
});

const booking = (steps, resources) => ({
  database: "mysql",
  schema: "CREATE TABLE uses (id int AUTO_INCREMENT PRIMARY KEY, who int NOT NULL);",
  resources,
  operations: { use: steps },
});
const LIMITED = [
  "SELECT count(*) AS n FROM uses WHERE who = :who",
  "require n < 2",
  "INSERT INTO uses (who) VALUES (:who)",
];

/** The row that it marks as paid names the two that it counts in. */
const paying = (table, ...counters) => [
  "BEGIN",
  `UPDATE ${table} SET paid = true WHERE id = :id AND NOT paid RETURNING a_id, b_id`,
  "require rows = 1",
  ...counters.map((name) => `UPDATE ${name} SET n = n + 1 WHERE id = :${name}_id`),
  "COMMIT",
];

it.each([
  [
    "deadlock",
    "BEGIN UPDATE topics SET n = n + 1 WHERE id = :t INSERT INTO posts",
    {
      database: "mysql",
      schema: `CREATE TABLE topics (id int PRIMARY KEY, n int NOT NULL);
        CREATE TABLE posts (id int AUTO_INCREMENT PRIMARY KEY, topic_id int NOT NULL, FOREIGN KEY (topic_id) REFERENCES topics (id) ON DELETE CASCADE);`,
      operations: {
        post: [
          "BEGIN",
          "INSERT INTO posts (topic_id) VALUES (:t)",
          "UPDATE topics SET n = n + 1 WHERE id = :t",
          "COMMIT",
        ],
      },
    },
  ],
  [
    "deadlock",
    "SELECT n FROM a WHERE id = :id FOR UPDATE",
    {
      database: "mysql",
      isolation: "serializable",
      schema: "CREATE TABLE a (id int PRIMARY KEY, n int NOT NULL);",
      operations: {
        tick: [
          "BEGIN",
          "SELECT n FROM a WHERE id = :id",
          "require rows = 1",
          "UPDATE a SET n = :n + 1 WHERE id = :id",
          "COMMIT",
        ],
      },
    },
  ],
  [
    "deadlock",
    "WHERE site = :site AND code = :a OR site = :site AND code = :b ORDER BY site, code FOR UPDATE",
    {
      schema: "CREATE TABLE bins (site int, code int, n int NOT NULL, PRIMARY KEY (site, code));",
      operations: {
        move: [
          "BEGIN",
          "UPDATE bins SET n = n + 1 WHERE site = :site AND code = :a",
          "UPDATE bins SET n = n + 2 WHERE site = :site AND code = :b",
          "COMMIT",
        ],
      },
    },
  ],
  [
    "deadlock",
    "require rows = 1 SELECT 1 FROM",
    {
      schema: `CREATE TABLE a (id int PRIMARY KEY, n int NOT NULL); CREATE TABLE b (id int PRIMARY KEY, n int NOT NULL);
        ${["claims", "grants"].map((name) => `CREATE TABLE ${name} (id int PRIMARY KEY, a_id int NOT NULL REFERENCES a, b_id int NOT NULL REFERENCES b, paid boolean NOT NULL);`).join(" ")}`,
      operations: { claim: paying("claims", "a", "b"), grant: paying("grants", "b", "a") },
    },
  ],
  ["illegal-transition", "WHERE members.state IN ('out', 'in')", members("postgres", "ON CONFLICT (id) DO UPDATE SET")],
  [
    "illegal-transition",
    "CASE WHEN state IN ('out', 'in') THEN 'in' ELSE state END",
    members("mysql", "ON DUPLICATE KEY UPDATE"),
  ],
  [
    "lost-update",
    "VALUES (:k, 1) ON CONFLICT (k) DO UPDATE SET n = coalesce(hits.n, 0) + 1",
    {
      schema: "CREATE TABLE hits (k text PRIMARY KEY, n int NOT NULL);",
      operations: {
        hit: [
          "SELECT n FROM hits WHERE k = :k",
          "let next = coalesce(n, 0) + 1",
          "INSERT INTO hits (k, n) VALUES (:k, :next) ON CONFLICT (k) DO UPDATE SET n = excluded.n",
        ],
      },
    },
  ],
  ["double-spend", "in: cache ttl: 30s", booking(["lock turn[:who]", ...LIMITED], { turn: { in: "memory" } })],
  ["double-spend", "lock uses_lock[:who] SELECT count(*)", booking(LIMITED)],
  [
    "invariant-violation",
    "UPDATE cars SET status = 'sold' WHERE id = :id AND status = 'free' require rows = 1",
    {
      entities: {
        cars: {
          fields: { id: "int primary key", status: "text not null default 'free'" },
          lifecycle: {
            initial: "free",
            terminal: ["sold"],
            transitions: ["free -> sold", "free -> lent", "lent -> sold"],
          },
        },
        loans: { fields: { id: "serial primary key", car_id: "int not null references cars on delete restrict" } },
      },
      invariants: {
        "no sold car is lent": {
          never: "SELECT l.id FROM loans l JOIN cars c ON c.id = l.car_id WHERE c.status = 'sold'",
        },
      },
      operations: {
        lend: [
          "BEGIN",
          "UPDATE cars SET status = 'lent' WHERE id = :id AND status = 'free'",
          "require rows = 1",
          "INSERT INTO loans (car_id) VALUES (:id)",
          "COMMIT",
        ],
        sell: "UPDATE cars SET status = 'sold' WHERE id = :id",
      },
    },
  ],
  [
    "state-desync",
    "UPDATE folders SET n = n - 1 WHERE id = :old_folder_id UPDATE folders SET n = n + 1 WHERE id = :to",
    { entities: FOLDERS, operations: { move: "UPDATE notes SET folder_id = :to WHERE id = :id" } },
  ],
  [
    "partial-write",
    "ON CONFLICT DO NOTHING set seen[:message_id] = 1",
    {
      schema: "CREATE TABLE grants (ref int PRIMARY KEY);",
      resources: { seen: { in: "cache", ttl: "1h" } },
      operations: {
        grant: {
          trigger: { queue: "paid" },
          steps: [
            "set seen[:message_id] = 1 if absent",
            "require rows = 1",
            "INSERT INTO grants (ref) VALUES (:ref) ON CONFLICT DO NOTHING",
          ],
        },
      },
    },
  ],
  [
    "lost-update",
    "add -count to buffer[page]",
    {
      schema: "CREATE TABLE views (page int PRIMARY KEY, n int NOT NULL);",
      resources: { buffer: { in: "memory", cap: 100, metric: "size" } },
      operations: {
        view: "add 1 to buffer[:page]",
        flush: {
          trigger: "poll",
          steps: `for page, count in buffer:
  INSERT INTO views (page, n) VALUES (:page, :count) ON CONFLICT (page) DO UPDATE SET n = views.n + :count
  remove buffer[:page]`,
        },
      },
    },
  ],
  [
    "dual-write",
    "publish joined(id = :id) DELETE FROM outbox",
    {
      schema: "CREATE TABLE outbox (id serial PRIMARY KEY, name text NOT NULL);",
      operations: {
        join: "INSERT INTO outbox (name) VALUES (:name)",
        relay: {
          trigger: "poll",
          singleton: true,
          steps: "for SELECT id FROM outbox:\n  DELETE FROM outbox WHERE id = :id\n  publish joined(id = :id)",
        },
      },
    },
  ],
  [
    "wrong-source",
    "SELECT coalesce(sum(total), 0) AS n FROM plays_lifetime",
    {
      schema: "CREATE TABLE plays (id serial PRIMARY KEY);",
      operations: {
        play: "INSERT INTO plays DEFAULT VALUES",
        purge: { trigger: "cron", singleton: true, steps: "DELETE FROM plays" },
        stats: ["SELECT count(*) AS n FROM plays", 'show "All-time plays" = n'],
      },
    },
  ],
  [
    "stale-read",
    "buy: | SELECT price FROM plans WHERE id = :id",
    {
      schema:
        "CREATE TABLE plans (id int PRIMARY KEY, price int NOT NULL); CREATE TABLE bills (id serial PRIMARY KEY, amount int NOT NULL);",
      resources: { prices: { in: "cache", ttl: "10m", mirrors: "SELECT price FROM plans WHERE id = :key" } },
      operations: {
        reprice: "UPDATE plans SET price = :p WHERE id = :id",
        buy: `get price = prices[:id]
if price IS NULL:
  SELECT price FROM plans WHERE id = :id
  require rows = 1
  set prices[:id] = price
INSERT INTO bills (amount) VALUES (:price)`,
      },
    },
  ],
])("mends %s with %s", async (rule, expected, design) => {
  expect(await afterFixing(design, rule)).toContain(expected);
});

it("offers no key that would turn away a job's later periods", async () => {
  const steps = `SELECT 1 FROM bills WHERE plan = 1 AND at > now() - interval '1 month'
if rows = 0:
  INSERT INTO bills (plan, at) VALUES (1, now())`;
  const schema = "CREATE TABLE bills (id serial PRIMARY KEY, plan int NOT NULL, at timestamp NOT NULL);";
  const report = await reportOn({ schema, operations: { bill: { trigger: "cron", steps } } });
  const [{ fixes }] = findingsOf(report, "duplicate-creation");
  expect(fixes[0].verified).toBe(true);
  expect(fixes.map(({ code }) => code).join()).not.toMatch(/unique/i);
});

it("advises in the design's own steps", async () => {
  const writes = ["INSERT INTO users (name) VALUES (:name)", "INSERT INTO cards (name) VALUES (:name)"];
  const fields = { name: "text primary key" };
  const report = await reportOn({
    entities: { users: { store: "main", fields }, cards: { store: "social", fields } },
    operations: { join: ["BEGIN", ...writes, "COMMIT"] },
  });
  const [fix] = findingsOf(report, "partial-write")[0].fixes;
  expect(fix.title).toContain("main and social");
  expect(fix.code.split("\n").filter((line) => !line.startsWith("--"))).toEqual(writes);
});
