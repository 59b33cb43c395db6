import { expect, test } from "vitest";
import { outputNames } from "../../src/sql/output-names.js";
import { parseExpression, parseStatement } from "../../src/sql/parse/index.js";
import { printExpr, printStatement } from "../../src/sql/print/index.js";
import { columnOwners, tablesRead } from "../../src/sql/scope.js";
import { andAll, conjuncts, mapStatement, variablesIn } from "../../src/sql/walk.js";

const columnsOf = (table) => ({ orders: ["id", "total"], items: ["id", "order_id"] })[table];
const owners = (text) =>
  [...columnOwners(parseStatement(text), columnsOf)].map(([{ name }, table]) => `${table}.${name}`);

test("a column belongs to the nearest table that has it", () => {
  expect(
    owners("SELECT id FROM orders o WHERE EXISTS (SELECT id FROM items WHERE order_id = o.id AND total > 0)"),
  ).toEqual(["orders.id", "items.id", "items.order_id", "orders.id", "orders.total"]);
  expect(owners("INSERT INTO orders (id) VALUES (1) ON CONFLICT (id) DO UPDATE SET total = EXCLUDED.total")).toEqual([
    "orders.total",
  ]);
  expect(owners("SELECT other FROM orders, unknown")).toEqual(["unknown.other"]);
});

test("aliases and WITH names are not tables' columns", () => {
  const text = "WITH big AS (SELECT total AS t FROM orders) SELECT sum(t) AS s FROM big ORDER BY s";
  expect(owners(text)).toEqual(["orders.total"]);
  expect(tablesRead(parseStatement(text))).toEqual(["orders"]);
});

test("output names", () => {
  expect(
    outputNames(parseStatement("SELECT i.*, count(*), total::int, 1 AS one FROM orders, items i"), columnsOf),
  ).toEqual(["id", "order_id", "count", "total", "one"]);
});

test("mapping reaches every clause and subquery", () => {
  const statement = parseStatement(
    "UPDATE t SET a = :a WHERE b IN (SELECT :b FROM (SELECT :c) x LIMIT :a) RETURNING :d",
  );
  expect(variablesIn(statement).sort()).toEqual(["a", "b", "c", "d"]);
  const mapped = mapStatement(statement, (expr) => (expr.kind === "variable" ? { kind: "literal", value: 0 } : expr));
  expect(printStatement(mapped, "postgres")).toBe(
    "UPDATE t SET a = 0 WHERE b IN (SELECT 0 FROM (SELECT 0) x LIMIT 0) RETURNING 0",
  );
});

test("conditions split at AND and join again", () => {
  const parts = conjuncts(parseExpression("a AND (b AND (c OR d))"));
  expect(parts.map((part) => printExpr(part))).toEqual(["a", "b", "c OR d"]);
  expect(printExpr(andAll(parts))).toBe("a AND b AND (c OR d)");
});
