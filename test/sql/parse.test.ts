import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { attempt, parseExpression, parseStatement, SqlError } from "../../src/sql/parse/index.js";
import { printExpr, printStatement } from "../../src/sql/print/index.js";

const errorOf = (text) => attempt(() => parseStatement(text));

describe("statements print as they were written", () => {
  test.each([
    "SELECT DISTINCT o.*, count(*) AS n FROM orders o LEFT JOIN items i ON i.order_id = o.id GROUP BY o.id HAVING count(DISTINCT i.sku) > 1 ORDER BY n DESC NULLS LAST LIMIT 5 OFFSET :skip",
    "SELECT id FROM jobs j WHERE run_at <= now() - INTERVAL '5 minutes' FOR NO KEY UPDATE OF j SKIP LOCKED",
    "WITH taken AS (UPDATE jobs SET done = TRUE RETURNING id) SELECT id FROM taken",
    "INSERT INTO t (a, b) VALUES (1, 'it''s'), (-2, DEFAULT) ON CONFLICT (a) WHERE b IS NULL DO UPDATE SET b = excluded.b WHERE t.b <> excluded.b RETURNING *",
    "INSERT INTO t (a) SELECT a FROM u WHERE NOT EXISTS (SELECT 1 FROM t) ON CONFLICT DO NOTHING",
    "INSERT INTO t DEFAULT VALUES",
    "UPDATE a SET n = (n - 1) * 2 FROM b WHERE a.id = b.id AND (b.x IS TRUE OR b.y NOT IN (1, 2))",
    'DELETE FROM "order" USING "user" u WHERE (a, b) IN (SELECT 1, 2) AND c::int BETWEEN 1 AND :top',
  ])("%s", (text) => expect(printStatement(parseStatement(text), "postgres")).toBe(text));

  test.each([
    "INSERT IGNORE INTO t (`key`) VALUES (uuid())",
    "INSERT INTO t (a) VALUES (1) ON DUPLICATE KEY UPDATE a = a + VALUES(a)",
    "UPDATE a JOIN b ON a.id = b.id SET a.n = CAST(b.n AS SIGNED) WHERE a.at < now() - INTERVAL :n DAY",
    "DELETE a FROM t a LEFT JOIN b ON a.id = b.id WHERE NOT (b.id <=> 1)",
    "DELETE FROM t ORDER BY id LIMIT 1",
  ])("%s", (text) => expect(printStatement(parseStatement(text), "mysql")).toBe(text));
});

test.each([
  ["select A from T /* c */ where b != 1; -- d", "SELECT A FROM T WHERE b <> 1"],
  ["SELECT a INTO :x FROM t LIMIT 2, 3 LOCK IN SHARE MODE", "SELECT a AS x FROM t LIMIT 3 OFFSET 2 FOR SHARE"],
  ["SELECT 1 FROM a JOIN b USING (id)", "SELECT 1 FROM a JOIN b ON a.id = b.id"],
  ["SELECT count(*) FILTER (WHERE ok) FROM t", "SELECT count(CASE WHEN ok THEN 1 END) FROM t"],
  ["SELECT IFNULL(a, 0), IF(a, 1, 2)", "SELECT coalesce(a, 0), CASE WHEN a THEN 1 ELSE 2 END"],
  ["SELECT a = ANY(ARRAY['x', 'y'])", "SELECT a IN ('x', 'y')"],
  ["SELECT DATE_ADD(CURRENT_TIMESTAMP, INTERVAL 2 HOUR)", "SELECT now() + INTERVAL '2 hours'"],
  ["SELECT '1 day 2 hours'::interval, (:n || ' days')::interval", "SELECT INTERVAL '26 hours', :n * INTERVAL '1 day'"],
  [
    "INSERT INTO t SET a = 1 AS new ON DUPLICATE KEY UPDATE a = new.a",
    "INSERT INTO t (a) VALUES (1) ON DUPLICATE KEY UPDATE a = VALUES(a)",
  ],
])("%s means %s", (text, same) => expect(parseStatement(text)).toEqual(parseStatement(same)));

test.each([
  "SELECT 1 UNION SELECT 2",
  "SELECT sum(a) OVER () FROM t",
  "SELECT 1 FROM a RIGHT JOIN b ON TRUE",
  "SELECT data->>'a' FROM t",
  "SELECT constructor(1)",
  "LOCK TABLE t",
  "TRUNCATE a",
  "DELETE a, b FROM a JOIN b ON TRUE",
])("%s is valid and not simulated", (text) => expect(errorOf(text).kind).toBe("unsupported"));

test.each([
  ["SELECT FROM t", 7, "Expected a value, but found `FROM`."],
  ["SELECT 'a FROM t", 7, "This quote is never closed."],
  ["UPDATE t a = 1", 11, "Expected `SET`, but found `=`."],
  ["SELECT a FROM t WHERE id = $1", 27, "Expected a value, but found `$1`."],
])("%s is a mistake", (text, offset, message) =>
  expect(errorOf(text)).toMatchObject({ kind: "syntax", offset, message }),
);

test.each(["(", "NOT ", "- ", "1 + ", "(SELECT ", "CASE ", "INTERVAL ("])("a flood of `%s` is an error", (piece) => {
  expect(errorOf(`SELECT ${piece.repeat(5000)}1`)).toBeInstanceOf(SqlError);
});

test("hooks print variables and literals in the order of the text", () => {
  const values = [];
  const bind = (value) => `$${values.push(value)}`;
  const statement = parseStatement("UPDATE t SET a = :a, b = 'x' WHERE id = :id");
  expect(printStatement(statement, "postgres", { variable: bind, literal: bind, name: (name) => `"${name}"` })).toBe(
    'UPDATE "t" SET "a" = $1, "b" = $2 WHERE "id" = $3',
  );
  expect(values).toEqual(["a", "x", "id"]);
});

test("any expression prints to text that parses back to it", () => {
  const { expr } = fc.letrec((tie) => {
    const form = (write) => fc.tuple(tie("expr"), tie("expr")).map(([a, b]) => write(`(${a})`, `(${b})`));
    const operators = ["OR", "AND", "=", "<", "+", "-", "*", "/", "LIKE", "IS DISTINCT FROM", "IS NOT DISTINCT FROM"];
    return {
      expr: fc.oneof(
        { maxDepth: 4, depthSize: "large" },
        fc.constantFrom("a", 't."select"', ":v", "1", "-2.5", "'a''\\'", "NULL", "TRUE", "now()", "INTERVAL 3 DAY"),
        ...operators.map((op) => form((a, b) => `${a} ${op} ${b}`)),
        form((a) => `NOT ${a}`),
        form((a) => `-${a}`),
        form((a) => `${a}::int IS NULL`),
        form((a) => `INTERVAL ${a} * :n HOUR`),
        form((a, b) => `${a} NOT BETWEEN ${b} AND ${a}`),
        form((a, b) => `${a} IN (SELECT CASE ${a} WHEN ${b} THEN 1 END)`),
      ),
    };
  });
  const property = fc.property(expr, fc.constantFrom("postgres", "mysql"), (text, dialect) => {
    const tree = parseExpression(text);
    expect(parseExpression(printExpr(tree, dialect))).toEqual(tree);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
