import fc from "fast-check";
import { expect, test } from "vitest";
import { allSteps } from "../../../src/model/steps.js";
import { parseStepList, parseSteps } from "../../../src/read/steps/index.js";
import { printSteps } from "../../../src/write/steps.js";
import { parseDdl } from "../../sql/parse-ddl.js";

const over = (text) => (start, end) => ({ start, end, text: text.slice(start, end) });
const read = (text) => parseSteps(text, over(text));

const EVERY_STEP = `BEGIN ISOLATION LEVEL SERIALIZABLE
replica SELECT a FROM t -- including deleted
require a > 0 AND rows = 1
if a IS NULL:
  reject
else:
  let b = :x + 1
try:
  call paid = payments.charge(:id, a) key :id
catch refused:
  fail
catch:
  pass
for k, v in totals:
  atomic:
    get old = totals[k, 2]
    set flag = TRUE if absent
parallel:
  add -1 to stock:count[:id]
  remove totals[k]
clear totals
lock mutex
unlock mutex
publish order-paid(id = :id)
show "all time" = b
COMMIT
return`;

test("every kind of step reads and prints", () => {
  const { steps, problems } = read(EVERY_STEP);
  expect(problems).toEqual([]);
  expect(printSteps(steps, "postgres")).toBe(EVERY_STEP);
  expect(steps[2].condition.left.left).toEqual({ kind: "variable", name: "a", bare: true });
});

test("other ways to write the same", () => {
  const { steps } = read(
    '# why\nUPDATE t\nSET a = 1\nWHERE b;\nIF a == "x": return\nelif !b:\n\tfail\nelse if c:\n\tpass',
  );
  expect(printSteps(steps, "postgres")).toBe(
    "UPDATE t SET a = 1 WHERE b\nif a = 'x':\n  return\nelse:\n  if NOT b:\n    fail\n  else:\n    if c:\n      pass",
  );
});

test("a step's span is its own text, and a block's is its header", () => {
  const { steps } = read("  SELECT a\n    FROM t -- note\n  if a: -- note\n    pass\n");
  expect(allSteps(steps).map(({ span }) => span.text)).toEqual(["SELECT a\n    FROM t", "if a:", "pass"]);
});

test("SQL that is not simulated is an unread step, and no error", () => {
  expect(read("TRUNCATE t\nSELECT rank() OVER ()")).toMatchObject({
    problems: [],
    steps: [{ kind: "unread", text: "TRUNCATE t" }, { reason: "The function `rank` is not simulated." }],
  });
});

test("every mistake is reported in one pass, with its mend", () => {
  const { problems } = read("requier a\nx = 1\nif a >:\n  get y\nelse:\ntry:\n  pass\npass\ncatch:\n  pass");
  expect(problems.map(({ mend }) => mend)).toEqual([
    "Did you mean `require`?",
    "Write `let x = ...`, or `set x = ...` for a resource.",
    "Write a value there.",
    "Write `get NAME = RESOURCE[KEY]`.",
    "Indent its steps below it, or write `pass`.",
    "Add `catch:` after its block.",
    "Put it after the block of its `try`, at the same indent.",
  ]);
});

test("a list says the same as text", () => {
  const item = (text, children) => ({ text, spanAt: over(text), children });
  const { steps } = parseStepList([item("if rows = 0", [item("reject")]), item("else", [item("pass")])]);
  expect(printSteps(steps, "postgres")).toBe("if rows = 0:\n  reject\nelse:\n  pass");
});

test("no soup of words throws", () => {
  const words =
    `${EVERY_STEP} CREATE TABLE ALTER ADD CHECK DEFAULT REFERENCES KEY INSERT UPDATE elif ( ) , ; ' " ... $$ /*`.split(
      /[ \n]+/,
    );
  const soup = fc.array(fc.constantFrom(...words, "\n", "\n  ", "CREATE TABLE t ("), { maxLength: 30, size: "max" });
  const property = fc.property(soup, (picked) => {
    const text = picked.join(" ");
    for (const { span } of [...read(text).problems, ...parseDdl(text, over(text)).failures]) {
      expect(span.start <= span.end && span.end <= text.length).toBe(true);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});
