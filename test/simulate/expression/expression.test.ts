import fc from "fast-check";
import { expect, it } from "vitest";
import { NO_REQUEST } from "../../../src/simulate/database/table.js";
import { compareValues, compileExpression } from "../../../src/simulate/expression/index.js";
import { freshTime, isGenerated, START_TIME } from "../../../src/simulate/generated.js";
import { parseExpression } from "../../../src/sql/parse/index.js";

it.each([
  ["NULL AND false", false],
  ["NULL OR true", true],
  ["NOT (NULL = NULL)", null],
  ["1 IN (2, NULL)", null],
  ["1 NOT IN (2, 3)", true],
  ["(1, 2) < (1, 3)", true],
  ["(1, NULL) = (2, 2)", false],
  ["NULL IS DISTINCT FROM 1", true],
  ["true = 1", true],
  ["'10' > 9", true],
  ["0.1 + 0.2 = 0.3", true],
  ["round(-2.5)", -3],
  ["1.005::numeric(10, 2)", 1.01],
  ["1 / 0", null],
  ["'a' + 1", null],
  ["now() - interval '1 day' = '2029-12-31 02:00:00+02'", true],
  ["'50%' LIKE '_0\\%'", true],
  ["'500' LIKE '_0\\%'", false],
  ["CASE WHEN NULL THEN 1 ELSE coalesce(NULL, 2) END", 2],
])("%s is %s", (text, value) => {
  expect(compileExpression(parseExpression(text))(NO_REQUEST)).toBe(value);
});

it.each([
  ["-7 / 2", -3, -3.5],
  ["7::numeric / 2", 3.5, 3.5],
  ["greatest(1, NULL)", 1, null],
  ["concat('a', NULL)", "a", null],
])("%s is %s in PostgreSQL and %s in MySQL", (text, postgres, mysql) => {
  expect(compileExpression(parseExpression(text), "postgres")(NO_REQUEST)).toBe(postgres);
  expect(compileExpression(parseExpression(text), "mysql")(NO_REQUEST)).toBe(mysql);
});

it("keeps a deadline that is computed from now() generated", () => {
  const deadline = compileExpression(parseExpression("now() + interval '30 days'"));
  expect(isGenerated(deadline({ ...NO_REQUEST, now: () => freshTime(START_TIME, 1) }))).toBe(true);
});

it("orders any two values the same way from both sides", () => {
  const value = fc.oneof(fc.constantFrom(null, "true", "1", "2030-01-01"), fc.boolean(), fc.integer(), fc.string());
  fc.assert(
    fc.property(value, value, (a, b) => compareValues(a, b) + compareValues(b, a) === 0),
    { seed: 1, numRuns: 500 },
  );
});
