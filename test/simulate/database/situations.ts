// Small designs whose safety rests on one thing that a server does. Each is audited, and replayed on a live server.
import { readDesign } from "../../../src/read/index.js";

const ACCOUNTS = "CREATE TABLE accounts (id int PRIMARY KEY, balance int NOT NULL)";
const SPEND = [
  "SELECT balance FROM accounts WHERE id = :id",
  "require balance >= 10",
  "UPDATE accounts SET balance = balance - 10 WHERE id = :id",
];
const SIGN_UP = [
  "SELECT id FROM users WHERE email = :email",
  "require rows = 0",
  "INSERT INTO users (email) VALUES (:email)",
];
const spending = { given: { accounts: [{ id: 1, balance: 10 }] }, params: { id: 1 } };
const signing = { given: {}, params: { email: "Ann" } };

const guard = (
  body: string,
) => `${ACCOUNTS}; CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN ${body} END $$;
  CREATE TRIGGER g BEFORE UPDATE ON accounts FOR EACH ROW EXECUTE FUNCTION f()`;
const locked = ["BEGIN", `${SPEND[0]} FOR UPDATE`, ...SPEND.slice(1), "COMMIT"];
const counting = (handler: string[], before: string[] = []) => [
  "BEGIN",
  "UPDATE accounts SET balance = balance - 1 WHERE id = :id",
  ...before,
  { try: ["INSERT INTO tallies (id, n) VALUES (:id, 1)"] },
  { "catch refused": [...handler, "UPDATE tallies SET n = n + 1 WHERE id = :id"] },
  "COMMIT",
];
const tallies = {
  schema: `${ACCOUNTS}; CREATE TABLE tallies (id int PRIMARY KEY, n int NOT NULL)`,
  given: { accounts: [{ id: 1, balance: 10 }] },
  params: { id: 1 },
};

/** `ends` is every way in which two equal requests can leave the last table of the schema. */
export const SITUATIONS = [
  {
    name: "a trigger that raises",
    database: "postgres",
    ...spending,
    steps: SPEND,
    ends: ["1 0"],
    schema: guard("IF NEW.balance < 0 THEN RAISE EXCEPTION 'no'; END IF; RETURN NEW;"),
  },
  {
    name: "a trigger that skips the row",
    database: "postgres",
    ...spending,
    steps: SPEND,
    ends: ["1 0"],
    schema: guard("IF NEW.balance < 0 THEN RETURN NULL; END IF; RETURN NEW;"),
  },
  {
    name: "a trigger that signals",
    database: "mysql",
    ...spending,
    steps: SPEND,
    ends: ["1 0"],
    schema: `${ACCOUNTS}; CREATE TRIGGER g BEFORE UPDATE ON accounts FOR EACH ROW IF NEW.balance < 0 THEN SIGNAL SQLSTATE '45000'; END IF`,
  },
  {
    name: "UNSIGNED",
    database: "mysql",
    ...spending,
    steps: SPEND,
    ends: ["1 0"],
    schema: ACCOUNTS.replace("balance int", "balance int unsigned"),
  },
  {
    name: "MyISAM, which has no row locks",
    database: "mysql",
    ...spending,
    steps: locked,
    ends: ["1 -10", "1 0"],
    schema: `${ACCOUNTS} ENGINE = MyISAM`,
  },
  {
    name: "LOCK TABLES",
    database: "mysql",
    ...spending,
    schema: `${ACCOUNTS} ENGINE = MyISAM`,
    ends: ["1 0"],
    steps: ["LOCK TABLES accounts WRITE", ...SPEND, "UNLOCK TABLES"],
  },
  {
    name: "a BEGIN that ends LOCK TABLES",
    database: "mysql",
    ...spending,
    schema: ACCOUNTS,
    ends: ["1 -10", "1 0"],
    steps: ["LOCK TABLES accounts WRITE", "BEGIN", ...SPEND, "COMMIT"],
  },
  {
    name: "GET_LOCK",
    database: "mysql",
    ...spending,
    schema: ACCOUNTS,
    ends: ["1 0"],
    steps: [
      "SELECT GET_LOCK(concat('a', :id), 10) AS got",
      "require got = 1",
      ...SPEND,
      "SELECT RELEASE_LOCK(concat('a', :id)) AS freed",
    ],
  },
  {
    name: "a try-lock that is not looked at",
    database: "mysql",
    ...spending,
    schema: ACCOUNTS,
    ends: ["1 -10", "1 0"],
    steps: ["SELECT GET_LOCK('a', 0) AS got", ...SPEND],
  },
  {
    name: "a session lock",
    database: "postgres",
    ...spending,
    schema: ACCOUNTS,
    ends: ["1 0"],
    steps: ["SELECT pg_advisory_lock(:id)", ...SPEND],
  },
  {
    name: "a try-lock in a condition",
    database: "postgres",
    ...spending,
    schema: ACCOUNTS,
    ends: ["1 0"],
    steps: ["BEGIN", "require pg_try_advisory_xact_lock(:id)", ...SPEND, "COMMIT"],
  },
  {
    name: "a table lock",
    database: "postgres",
    ...spending,
    schema: ACCOUNTS,
    ends: ["1 0"],
    steps: ["BEGIN", "LOCK TABLE accounts IN SHARE ROW EXCLUSIVE MODE", ...SPEND, "COMMIT"],
  },
  {
    name: "a table lock that lets writers in",
    database: "postgres",
    ...spending,
    schema: ACCOUNTS,
    ends: ["1 -10", "1 0"],
    steps: ["BEGIN", "LOCK accounts IN ROW EXCLUSIVE MODE", ...SPEND, "COMMIT"],
  },
  {
    name: "SET TRANSACTION before BEGIN",
    database: "postgres",
    ...spending,
    schema: ACCOUNTS,
    ends: ["1 -10", "1 0"],
    steps: ["SET TRANSACTION ISOLATION LEVEL SERIALIZABLE", "BEGIN", ...SPEND, "COMMIT"],
  },
  {
    name: "a refused statement, which undoes only itself",
    database: "mysql",
    ...tallies,
    steps: counting([]),
    ends: ["1 2"],
    first: ["1 8"],
  },
  {
    name: "a savepoint around a refused statement",
    database: "postgres",
    ...tallies,
    steps: counting(["ROLLBACK TO SAVEPOINT s"], ["SAVEPOINT s"]),
    ends: ["1 2"],
    first: ["1 8"],
  },
  {
    name: "citext",
    database: "postgres",
    ...signing,
    other: { email: "ann" },
    steps: SIGN_UP,
    ends: ["* Ann", "* ann"],
    schema: "CREATE TABLE users (id serial PRIMARY KEY, email citext NOT NULL UNIQUE)",
  },
  {
    name: "a key on lower()",
    database: "postgres",
    ...signing,
    other: { email: "ann" },
    steps: SIGN_UP,
    ends: ["* Ann", "* ann"],
    schema:
      "CREATE TABLE users (id serial PRIMARY KEY, email text NOT NULL); CREATE UNIQUE INDEX ON users (lower(email))",
  },
  {
    name: "a deferred key",
    database: "postgres",
    ...signing,
    steps: SIGN_UP,
    ends: ["* Ann"],
    schema: "CREATE TABLE users (id serial PRIMARY KEY, email text NOT NULL UNIQUE DEFERRABLE INITIALLY DEFERRED)",
  },
  {
    name: "a binary collation",
    database: "mysql",
    ...signing,
    other: { email: "ann" },
    steps: SIGN_UP,
    ends: ["* Ann, * ann", "* ann, * Ann"],
    schema:
      "CREATE TABLE users (id int AUTO_INCREMENT PRIMARY KEY, email varchar(9) NOT NULL UNIQUE) COLLATE utf8mb4_bin",
  },
  {
    name: "an exclusion constraint",
    database: "postgres",
    given: {},
    params: { from: "2030-01-01", to: "2030-01-03" },
    other: { from: "2030-01-02", to: "2030-01-04" },
    ends: ["* 1 *"],
    schema:
      "CREATE TABLE stays (id serial PRIMARY KEY, room int NOT NULL, during tsrange NOT NULL, EXCLUDE USING gist (room WITH =, during WITH &&))",
    steps: [
      "SELECT id FROM stays WHERE room = 1 AND during && tsrange(:from::timestamp, :to::timestamp)",
      "require rows = 0",
      "INSERT INTO stays (room, during) VALUES (1, tsrange(:from::timestamp, :to::timestamp))",
    ],
  },
  {
    name: "LAST_INSERT_ID",
    database: "mysql",
    given: {},
    params: {},
    ends: ["* 1, * 1"],
    schema: "CREATE TABLE orders (id int AUTO_INCREMENT PRIMARY KEY, n int NOT NULL)",
    steps: [
      "INSERT INTO orders (n) VALUES (0)",
      "let own = LAST_INSERT_ID()",
      "UPDATE orders SET n = n + 1 WHERE id = :own",
    ],
  },
  {
    name: "ON UPDATE CURRENT_TIMESTAMP as a version",
    database: "mysql",
    ...spending,
    ends: ["1 0 *"],
    schema: ACCOUNTS.replace(
      "NULL)",
      "NULL, at datetime(6) NOT NULL DEFAULT '2020-01-01' ON UPDATE CURRENT_TIMESTAMP(6))",
    ),
    steps: ["SELECT balance, at FROM accounts WHERE id = :id", SPEND[1], `${SPEND[2]} AND at = :at`],
  },
];

export function designOf({ database, schema, steps, given, params, other = params }) {
  const scenarios = { race: { given, requests: [{ op: params }, { op: other }] } };
  return readDesign(JSON.stringify({ database, schema, operations: { op: steps }, scenarios }), "design.json");
}
