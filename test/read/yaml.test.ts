import { describe, expect, test } from "vitest";
import { allSteps } from "../../src/model/steps.js";
import { looksLikeDesign, readDesign } from "../../src/read/index.js";
import { Source } from "../../src/read/source.js";
import { readFrontMatter, readYaml } from "../../src/read/yaml/index.js";
import { errorsIn, problemsOf, read, stepsOf, withoutSpans } from "./reading.js";

const STEPS = ["SELECT n FROM t WHERE s = 'a'", "if n > 0:", '  show "Left: all" = n', "else:", "  reject"];
const spanned = (text, steps) => allSteps(steps).map(({ span }) => text.slice(span.start, span.end));
const indented = (prefix) => STEPS.map((line) => `${prefix}${line}\n`).join("");

describe("every way to write steps", () => {
  const WAYS = {
    literal: `operations:\n  op: |\n${indented("    ")}`,
    "under steps": `operations:\n  op:\n    steps: |-\n${indented("      ")}`,
    "folded by mistake": `operations:\n  op: >\n${indented("    ")}`,
    list: `operations:\n  op:\n    - ${STEPS[0]};\n    - if n > 0:\n        - show "Left: all" = n\n    - else: reject\n`,
    tabs: `operations:\n\top: |\n${indented("\t\t").replaceAll("\t  ", "\t\t")}`,
    "curly quotes": `operations:\n  op: |\n${indented("    ")
      .replace("'a'", "‘a’")
      .replace(/"(.*)"/, "“$1”")}`,
    "pasted with its fence": `\`\`\`yaml\noperations:\n  op: |\n${indented("    ")}\`\`\`\n`,
    "json with comments": `// a\n{\n  // b\n  "operations": {"op": ${JSON.stringify(STEPS.join("\n"))}},\n}`,
    "json with comments anywhere": `/* a\n */ { // b\n"title": "a // b /*", /* c */ "operations": {"op": ${JSON.stringify(STEPS.join("\n"))}}} // d`,
    json: JSON.stringify({ operations: { op: STEPS.join("\n") } }, null, "\t"),
  };
  test.each(Object.entries(WAYS))("%s", async (_, text) => {
    const design = await read(text);
    expect(stepsOf(design)).toEqual(STEPS);
    expect(spanned(text, design.operations[0].steps).at(-1)).toBe("reject");
  });

  test("with the bar forgotten", async () => {
    const design = await read("operations:\n  op:\n    SELECT n FROM t\n    require n > 0\n");
    expect(stepsOf(design)).toEqual(["SELECT n FROM t", "require n > 0"]);
  });
});

test("spans are exact inside quoted scalars", async () => {
  const double = String.raw`let a = \"\u00e9\U0001F600\"`.replaceAll('\\"', "'");
  const text = `operations:\n  one: "${double}\\nlet b = 2"\n  two: ['let a = ''x''', pass]\n`;
  const [one, two] = (await read(text)).operations;
  expect(spanned(text, one.steps)).toEqual([double, "let b = 2"]);
  expect(spanned(text, two.steps)).toEqual(["let a = ''x''", "pass"]);
});

test("a fence in a quotation and a list keeps its offsets", () => {
  const text = "> - ```logic-audit\n>   operations:\n>     op: |\n>       pass\n>\n>       reject\n>   ```\n";
  for (const start of [text.indexOf(">   op"), text.indexOf("operations")]) {
    const drafts = readYaml(new Source("a.md", text), { start, end: text.lastIndexOf("\n>") });
    const { steps } = drafts.flatMap((draft) => draft.operations ?? [])[0];
    expect(spanned(text, steps)).toEqual(["pass", "reject"]);
    expect(steps.map(({ span }) => span.line)).toEqual([4, 6]);
  }
});

test("front matter gives only its logic_audit mapping", () => {
  const drafts = (text) => readFrontMatter(new Source("a.md", text), { start: 0, end: text.length });
  expect(drafts("author: [\n")).toEqual([]);
  const last = drafts("author: me\nlogic_audit:\n  database: mysql\n").at(-1);
  expect([last.settings.database, last.problems]).toEqual(["mysql", []]);
  expect(drafts("author: me\nlogic_audit: 1\n").at(-1).problems).toEqual([]);
});

test("states that YAML would take for other things stay as written", async () => {
  const design = await read(`entities:
  lamps:
    lifecycle:
      states: [on, no, null, true, 01, 1.0]
      initial: null
      terminal: 1.0
      transitions: [{from: null, to: ON}, on -> no → true, {from: [true], to: 01}]`);
  const [{ states, initial, terminal, transitions }] = design.entities[0].lifecycles;
  expect(states.map(({ name }) => name)).toEqual(["on", "no", "null", "true", "01", "1.0"]);
  expect([initial, terminal]).toEqual([["null"], ["1.0"]]);
  expect(transitions.map(({ from, to }) => `${from}>${to}`)).toEqual(["null>on", "on>no", "no>true", "true>01"]);
});

test("takes what people mean", async () => {
  const design = await read(`database: PostgreSQL
isolation: READ_COMMITTED
instances: "3"
queues:
x-base: &base {in: Cache, ttl: 1h 30m}
resources:
  seen: {<<: *base, ephemeral: yes, cap: 10_000}
accepted:
  - rule: deadlock
    reason: “Rare” and retried
---
title: second document
`);
  expect(design).toMatchObject({
    database: "postgres",
    isolation: "read committed",
    instances: 3,
    title: "second document",
  });
  expect(design.resources[0]).toMatchObject({ in: "cache", ttl: 5_400_000, ephemeral: true, cap: 10_000 });
  expect(design.accepted[0].reason).toBe("“Rare” and retried");
});

test("all errors come in one pass, each with its line and mend", async () => {
  const text = `operatons: {}
database: oracle
entities:
  coupons:
    fields: {id: int primary key, remaining: int}
    lifecycle: {transitions: [open]}
resources:
  prices: {in: cash, ttl: 30}
operations:
  use: |
    SELECT remainig FROM coupons WHERE id = :id
    require lef > 0
    remove price[:id]
    BEGIN
  use: pass
scenarios:
  one: {given: {coupon_z: []}, requests: [usee]}
accepted:
  - rule: deadlock
`;
  expect(await errorsIn(text)).toEqual([
    "1: Unknown key `operatons`. Did you mean `operations`?",
    "2: `database` cannot be `oracle`. Use one of `postgres`, `mysql`, `sqlite`, `dynamodb`, `mongodb`.",
    "6: `open` is not a transition. Write `FROM -> TO`, or `{from: FROM, to: TO}`.",
    "8: `in` cannot be `cash`. Did you mean `cache`?",
    "8: `ttl: 30` has no unit. Write `30s` for seconds; or use ms, m, h, d or w.",
    "11: `coupons` has no column `remainig`. Did you mean `remaining`?",
    "12: No earlier step gives `lef` a value. Read it in an earlier step, or write `:lef` for a parameter.",
    "13: The resource `price` is not declared. Did you mean `prices`?",
    "14: The request can end with this transaction still open. Add COMMIT on every path after it.",
    "15: `use` is given twice; the first is on line 10. Join the two, or rename one.",
    "17: `coupon_z` is neither a table nor a resource. Did you mean `coupons`?",
    "17: There is no operation `usee`. Did you mean `use`?",
    "19: An entry of `accepted` has no `reason`. Add `reason:` and say why the risk is acceptable.",
  ]);
  expect((await problemsOf(read(text)))[1].excerpt).toBe("database: oracle");
});

test.each([
  ["logic_audit: 2\nnews: 1", /^1: .*format version 2.* Upgrade/],
  ["- a", /^1: A design must be a mapping/],
  ["title: a\n  b: c: d", /not valid YAML/],
  ["entities:\n  a:\n    fields:\n\tb: int\n      c: int", /^5: .*Line 4 is indented with tabs/],
  ["x-a: &a [*a]", /^1: The alias `\*a` stands inside/],
  ["title: *nope", /^1: The alias `\*nope` has no anchor/],
  ["entities: [a]", /^1: `entities` must be a mapping/],
  ["invariants: {a: DELETE FROM t}", /must be a query/],
  ["operations: {a: {trigger: hourly}}", /`trigger` cannot be `hourly`/],
  ["answers: {q: yes please}", /not an answer/],
])("%j is refused", async (text, expected) => {
  expect(await errorsIn(text)).toEqual([expect.stringMatching(expected)]);
});

test("an escaped control character is blanked", async () => {
  expect((await read(String.raw`title: "a\e[2Jb"`)).title).toBe("a [2Jb");
});

test("text with no known extension is told by its keys", async () => {
  const text = "operations: {op: pass}";
  expect(withoutSpans((await readDesign(text, "-")).operations)).toEqual(withoutSpans((await read(text)).operations));
});

test.each([
  ["logic_audit: 1", "a.YML", true],
  ["entities:\n  users:\n", "a.yaml", true],
  ['{"operations": {"a": ["BEGIN", "COMMIT"]}}', "a.json", true],
  ["operations:\n  a: {steps: [}", "a.yaml", true],
  ["asyncapi: 3.0.0\noperations:\n  a: {action: send}", "a.yaml", false],
  ["entities: [light.kitchen]", "a.yaml", false],
  ['{"dependencies": {"entities": "^4"}}', "package.json", false],
  ["# Notes", "a.md", true],
  ["entities: {a: {}}", "a.txt", false],
])("looksLikeDesign(%j, %s) is %s", async (text, file, expected) => {
  expect(await looksLikeDesign(text, file)).toBe(expected);
});
