import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { loadDesign, readDesign } from "../../src/read/index.js";
import { printConstraint } from "../../src/write/table-sql.js";
import { printDesign } from "../../src/write/yaml.js";

/** Each text is a file of its own. */
function read(database, ...files) {
  const design = JSON.stringify({ database, include: files.map((_, at) => `${at}.sql`) });
  return readDesign(design, "design.json", { readFile: async (path) => files[Number.parseInt(path, 10)] });
}

/** What can refuse a write, by table. */
function guardsOf({ entities, database }) {
  return entities.flatMap(({ name, keys, checks, references, exclusions = [], triggers = [] }) =>
    [
      ...[
        ...keys.filter(({ kind }) => kind === "unique"),
        ...checks,
        ...references.filter(({ enforced }) => enforced),
        ...exclusions,
      ].map((each) => printConstraint(each, database)),
      ...triggers.map((trigger) => `trigger ${trigger.name}`),
    ].map((text) => `${name}: ${text}`),
  );
}

const T = "CREATE TABLE t (id int PRIMARY KEY, a int, b int, UNIQUE (a, b));";
const P =
  "CREATE TABLE p (id int PRIMARY KEY); CREATE TABLE c (id int PRIMARY KEY, p int, FOREIGN KEY (p) REFERENCES p (id) ON DELETE CASCADE);";
const CASCADE = "c: foreign key (p) references p (id) on delete cascade";
const GUARD =
  "CREATE FUNCTION f() RETURNS trigger AS $$ BEGIN RAISE EXCEPTION 'no'; END $$ LANGUAGE plpgsql; CREATE TRIGGER g BEFORE DELETE ON t FOR EACH ROW EXECUTE FUNCTION f();";
const LONG = "a_table_with_a_name_that_is_long_enough_to_be_cut_short";

describe("statements apply in order, across files", () => {
  test.each([
    ["postgres", [T, "ALTER TABLE t DROP COLUMN b;"], []],
    ["mysql", [T, "ALTER TABLE t DROP COLUMN b;"], ["t: unique (a)"]],
    ["postgres", [T, "ALTER TABLE t RENAME a TO x; ALTER TABLE t RENAME TO u;"], ["u: unique (x, b)"]],
    ["postgres", [T, "ALTER TABLE t RENAME TO u;", "ALTER TABLE u DROP CONSTRAINT t_a_b_key;"], []],
    ["mysql", [T, "ALTER TABLE t CHANGE a x int;", "DROP INDEX a ON t;"], []],
    ["postgres", [T, "CREATE TABLE IF NOT EXISTS t (id int PRIMARY KEY, a int UNIQUE);"], ["t: unique (a, b)"]],
    ["postgres", [T, "ALTER TABLE t DROP CONSTRAINT IF EXISTS other; CREATE TABLE u (LIKE t);"], ["t: unique (a, b)"]],
    [
      "postgres",
      [
        `CREATE TABLE ${LONG} (email_address text UNIQUE);`,
        `ALTER TABLE ${LONG} DROP CONSTRAINT ${LONG.slice(0, 45)}_email_address_key;`,
      ],
      [],
    ],
    ["postgres", [P, "DROP TABLE p CASCADE; CREATE TABLE p (id int PRIMARY KEY);"], []],
    ["postgres", [P, "ALTER TABLE c ADD FOREIGN KEY (p) REFERENCES p ON DELETE RESTRICT;"], [CASCADE]],
    [
      "postgres",
      [P, "ALTER TABLE c ADD FOREIGN KEY (p) REFERENCES p; ALTER TABLE c DROP CONSTRAINT c_p_fkey;"],
      ["c: foreign key (p) references p (id)"],
    ],
    ["mysql", [P, "RENAME TABLE c TO d; ALTER TABLE d DROP FOREIGN KEY d_ibfk_1;"], []],
    ["mysql", [P, "ALTER TABLE c DROP FOREIGN KEY c_ibfk_1;", "DROP INDEX p ON c;"], []],
    ["mysql", [P.replace(/;$/, " ENGINE=MyISAM;")], []],
    ["mysql", ["CREATE TABLE p (id int PRIMARY KEY); CREATE TABLE c (p int REFERENCES p (id));"], []],
    [
      "mysql",
      [
        "CREATE TABLE t (a int, CONSTRAINT c CHECK (a > 0) /*!80016 NOT ENFORCED */);",
        "ALTER TABLE t ALTER CHECK c ENFORCED;",
      ],
      ["t: check (a > 0)"],
    ],
    [
      "postgres",
      ["CREATE TABLE a.t (n int UNIQUE); CREATE TABLE t (n int); CREATE UNIQUE INDEX ON a.t ((n + 1));"],
      ["a.t: unique (n)", "a.t: unique ((n + 1))"],
    ],
    [
      "postgres",
      [
        "CREATE DOMAIN d AS int CHECK (VALUE > 0); CREATE TABLE t (n d);",
        "ALTER DOMAIN d ADD CHECK (VALUE < 9); ALTER DOMAIN d DROP CONSTRAINT d_check;",
      ],
      ["t: check (n < 9)"],
    ],
    [
      "postgres",
      [T, GUARD.replace("DELETE", "UPDATE").replace("ROW EXECUTE", "ROW WHEN (OLD.* IS DISTINCT FROM NEW.*) EXECUTE")],
      ["t: unique (a, b)", "t: trigger g"],
    ],
    ["postgres", [T, GUARD], ["t: unique (a, b)", "t: trigger g"]],
    ["postgres", [T, GUARD, "ALTER TABLE t DISABLE TRIGGER g;"], ["t: unique (a, b)"]],
    [
      "postgres",
      [T, GUARD, "CREATE OR REPLACE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RETURN OLD; END $$;"],
      ["t: unique (a, b)"],
    ],
    ["postgres", ["CREATE TABLE t (a text CHECK (a ~ '@'));", "ALTER TABLE t DROP CONSTRAINT t_a_check;"], []],
    [
      "postgres",
      [P, "DO $$ BEGIN ALTER TABLE c ADD CONSTRAINT k UNIQUE (p); EXCEPTION WHEN duplicate_object THEN null; END $$;"],
      ["c: unique (p)", CASCADE],
    ],
    ["postgres", [`-- +goose Up\n${T}\n-- +goose Down\nDROP TABLE t;`], ["t: unique (a, b)"]],
    [
      "postgres",
      [
        `\\restrict x\n${T}\nCOPY t (id) FROM stdin;\nit's; DROP TABLE t;\n\\.\nCREATE VIEW v AS SELECT 1 UNION SELECT 2;`,
      ],
      ["t: unique (a, b)"],
    ],
    [
      "mysql",
      [
        `${T}\nDELIMITER $$\nCREATE TRIGGER g BEFORE INSERT ON t FOR EACH ROW BEGIN\nIF NEW.a < 0 THEN SIGNAL SQLSTATE '45000'; END IF;\nEND$$\nDELIMITER ;\nDROP INDEX a ON t;`,
      ],
      ["t: trigger g"],
    ],
  ])("%s %j", async (database, files, guards) => {
    const design = await read(database, ...files);
    expect(guardsOf(design)).toEqual(guards);
    expect(design.unread).toEqual([]);
  });
});

test.each([
  "CREATE RULE r AS ON INSERT TO t DO INSTEAD NOTHING;",
  "CREATE POLICY r ON t WITH CHECK (a > 0);",
  "CREATE UNIQUE INDEX ON t ((a ->> 'k'));",
  "ALTER TABLE t DROP CONSTRAINT no_such_name;",
  "ALTER TABLE t INHERIT other;",
  "CREATE TRIGGER g AFTER INSERT ON t FOR EACH ROW EXECUTE FUNCTION elsewhere();",
  GUARD.replace("FOR EACH ROW", "FOR EACH STATEMENT"),
  GUARD.replace("RAISE EXCEPTION 'no'", "UPDATE t SET missing = 1"),
])("%s is listed as a guard that was not read", async (text) => {
  expect((await read("postgres", T, text)).unread).toMatchObject([{ about: "schema", guard: { table: "t" } }]);
});

test("an enum is swapped for another as Prisma's migrations do it", async () => {
  const { entities } = await read(
    "postgres",
    `CREATE TYPE "S" AS ENUM ('a', 'b'); CREATE TABLE t (s "S");`,
    `CREATE TYPE "S_new" AS ENUM ('a'); ALTER TABLE t ALTER COLUMN s TYPE "S_new" USING (s::text::"S_new");
     ALTER TYPE "S" RENAME TO "S_old"; ALTER TYPE "S_new" RENAME TO "S"; DROP TYPE "S_old";`,
    `ALTER TYPE "S" ADD VALUE 'c' BEFORE 'a';`,
  );
  expect(entities[0].columns[0].allowed).toEqual(["c", "a"]);
});

test("a folder gives its migrations in their order, without those that undo", async () => {
  const root = mkdtempSync(join(tmpdir(), "migrations-"));
  const files = {
    "design.yaml": "include: [db]",
    "db/V2__make.sql": T,
    "db/U2__make.sql": "DROP TABLE t;",
    "db/V10__narrow/up.sql": "ALTER TABLE t DROP CONSTRAINT t_a_b_key, ADD UNIQUE (a);",
    "db/V10__narrow/down.sql": "DROP TABLE t;",
    "db/V10.1__rename.sql": "ALTER TABLE t RENAME a TO x;",
  };
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  const design = await loadDesign(join(root, "design.yaml"));
  expect([guardsOf(design), design.unread]).toEqual([["t: unique (x)"], []]);
});

test.each([
  [
    "postgres",
    `CREATE TABLE t (id int PRIMARY KEY, a int UNIQUE DEFERRABLE, b int GENERATED ALWAYS AS (a * 2) STORED, e citext,
    up int REFERENCES t ON UPDATE CASCADE, EXCLUDE USING gist (a WITH =, int4range(a, b) WITH &&) WHERE (a > 0));
    CREATE UNIQUE INDEX ON t (lower(e)); ${GUARD}`,
  ],
  [
    "mysql",
    `CREATE TABLE t (id int PRIMARY KEY, e varchar(9) COLLATE utf8mb4_bin, at datetime ON UPDATE CURRENT_TIMESTAMP, UNIQUE (e(2))) ENGINE=MyISAM;
    CREATE TRIGGER g BEFORE UPDATE ON t FOR EACH ROW BEGIN DECLARE n int; SELECT count(*) INTO n FROM t; SET NEW.e = n; END;`,
  ],
])("an export of %s keeps all that its schema says", async (database, text) => {
  const plain = ({ entities }) =>
    JSON.parse(JSON.stringify(entities, (key, value) => (key === "span" ? undefined : value)));
  const design = await read(database, text);
  const again = await readDesign(printDesign(design), "again.yaml");
  expect(design.unread).toEqual([]);
  expect(plain(again)).toEqual(plain(design));
});
