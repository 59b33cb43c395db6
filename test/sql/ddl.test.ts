import { expect, test } from "vitest";
import { kindOfType } from "../../src/sql/parse/types.js";
import { parseColumnDefinition, parseTableConstraint } from "../../src/sql/schema/index.js";
import { parseDdl } from "./parse-ddl.js";

const over = (text) => (start, end) => text.slice(start, end);
const ddl = (text) => parseDdl(text, over(text));
const names = (list) => list.map(({ name }) => name);

test("every fact has the span of its own text", () => {
  const { entities, dialect, failures } = ddl(`
    CREATE TYPE public.mood AS ENUM ('glad', 'sad');
    CREATE TABLE users (id bigserial PRIMARY KEY, mood public.mood DEFAULT 'glad'::mood);
    CREATE TABLE IF NOT EXISTS app.orders (
      id uuid DEFAULT gen_random_uuid(),
      user_id bigint NOT NULL REFERENCES users ON DELETE SET NULL DEFERRABLE INITIALLY DEFERRED, -- the buyer's
      status varchar(9) CHECK (status IN ('open', 'paid')),
      CONSTRAINT pk PRIMARY KEY (id)
    );
    CREATE UNIQUE INDEX one_open ON orders (user_id DESC) WHERE status = 'open';`);
  const [users, orders] = entities;
  expect({ dialect, failures }).toEqual({ dialect: "postgres", failures: [] });
  expect(users.columns).toMatchObject([
    { span: "id bigserial PRIMARY KEY", serial: true, kind: "integer" },
    { allowed: ["glad", "sad"], kind: "text", default: { value: "glad" } },
  ]);
  expect(orders.columns).toMatchObject([
    { notNull: true, default: { name: "uuid" } },
    { notNull: true },
    { allowed: ["open", "paid"] },
  ]);
  expect(orders.references).toEqual([
    {
      span: "REFERENCES users ON DELETE SET NULL DEFERRABLE INITIALLY DEFERRED",
      name: "orders_user_id_fkey",
      columns: ["user_id"],
      parent: "users",
      parentColumns: ["id"],
      onDelete: "set null",
      enforced: true,
      deferred: true,
    },
  ]);
  expect(orders.checks).toMatchObject([{ span: "CHECK (status IN ('open', 'paid'))" }]);
  expect(orders.keys).toMatchObject([
    { span: "CONSTRAINT pk PRIMARY KEY (id)" },
    { kind: "unique", columns: ["user_id"], where: { op: "=" } },
  ]);
});

test("MySQL", () => {
  const { entities, dialect, warnings } = ddl(`CREATE TABLE \`t\` (
    id int unsigned AUTO_INCREMENT COMMENT 'it\\'s the key', key varchar(9), state enum('a','b'), u int REFERENCES u (id),
    at datetime(3) DEFAULT CURRENT_TIMESTAMP(3) ON UPDATE CURRENT_TIMESTAMP(3),
    KEY by_key (\`key\`(4)), UNIQUE KEY (u, at) USING BTREE
  ) ENGINE=InnoDB`);
  expect(dialect).toBe("mysql");
  expect(names(entities[0].columns)).toEqual(["id", "key", "state", "u", "at"]);
  expect(entities[0].columns[2].allowed).toEqual(["a", "b"]);
  expect(entities[0].keys).toMatchObject([
    { kind: "index", columns: ["key"] },
    { kind: "unique", columns: ["u", "at"] },
  ]);
  expect(warnings).toMatchObject([{ span: "REFERENCES u (id)" }]);
});

test("in a draft, a mistake costs only its own text", () => {
  const { entities, failures, others } = ddl(`
    CREATE TABLE a (
      id int PRIMARY KEY SPARKLY
      email text CHECK (email ~ '@') NOT NULL,
      42 nonsense,
      ...
    )
    CREATE TABLE b (
      price decimal(10,
      name text,
    )
    INSERT INTO b VALUES (1);
    CREATE TRIGGER t AFTER INSERT ON b EXECUTE FUNCTION f();`);
  expect(entities.map((entity) => names(entity.columns))).toEqual([
    ["id", "email"],
    ["price", "name"],
  ]);
  expect(entities[0]).toMatchObject({ sketched: true, columns: [{}, { notNull: true }] });
  expect(failures.map(({ span }) => span.slice(0, 14))).toEqual([
    "SPARKLY",
    "CHECK (email ~",
    "42 nonsense",
    "CREATE TRIGGER",
  ]);
  expect(others).toEqual(["INSERT INTO b VALUES (1)"]);
});

test("ALTER TABLE changes a table that is here, and amends one that is not", () => {
  const { entities, outside } = ddl(`
    CREATE TABLE t (a int REFERENCES p, b int UNIQUE, c int);
    ALTER TABLE ONLY t DROP CONSTRAINT t_a_fkey, DROP COLUMN b, ALTER c SET NOT NULL, ADD COLUMN d numeric(4, 2);
    ALTER TABLE other ADD FOREIGN KEY (t_id) REFERENCES t (a) ON DELETE CASCADE;`);
  expect(entities).toMatchObject([
    { references: [], keys: [], columns: [{ name: "a" }, { name: "c", notNull: true }, { kind: "decimal" }] },
  ]);
  expect(outside).toMatchObject([{ added: { name: "other", references: [{ onDelete: "cascade" }] } }]);
});

test("a definition on its own is strict", () => {
  const span = over("");
  expect(parseColumnDefinition("id", "int primary key", span)).toMatchObject({
    column: { notNull: true },
    keys: [{ columns: ["id"] }],
  });
  expect(() => parseColumnDefinition("id", "int not nul", span)).toThrow("Unexpected `not`.");
  expect(parseTableConstraint("unique (a, b) where c is null", span).keys).toMatchObject([
    { columns: ["a", "b"], where: { kind: "isNull" } },
  ]);
});

test("kinds of types", () => {
  const types = ["TINYINT(1)", "int8", "interval", "double precision", "text[]", "timestamp with time zone"];
  expect(types.map(kindOfType)).toEqual(["boolean", "integer", "unknown", "decimal", "unknown", "time"]);
});
