import fc from "fast-check";
import { expect, it } from "vitest";
import { encode } from "../../src/read/files/encoding.js";
import { rewrite } from "../../src/write/rewrite/index.js";
import { testRuns } from "../tiers.js";
import { designFilesOf, inEntity, inLifecycle, newSteps } from "./rewriting.js";

const STEPS = [
  "select a   FROM t WHERE id=:id",
  "require :x>0",
  "UPDATE t SET a = 1 where id = :id",
  "let y = 'é'",
  "DELETE FROM t WHERE a = 2",
];
const noise = fc
  .array(fc.constantFrom("café", "“so”", "\u00a0", "a: b", "  ", "'", "{", "\t"), { maxLength: 4 })
  .map((parts) => parts.join(""));
const indented = (margin, lines) => lines.map((line) => margin + line);

/** Each form is a function of the text around the facts, the steps, one column's ending and the extra transitions. */
const FORMS = {
  "text.yaml": ({ note, steps, ending, arrows }) => [
    `# ${note}`,
    "entities:",
    "   t:",
    `     fields: {id: "int primary key", a: int${ending.toLowerCase()}}  # ${note}`,
    "     lifecycle:",
    "       transitions:",
    `       - 'p -> q' # ${note}`,
    ...indented(
      "       - ",
      arrows.map((arrow) => arrow.replace("-->", "->")),
    ),
    "",
    "operations:",
    "   run: |-",
    ...indented("       ", steps),
    `x-note: 1 # ${note}`,
  ],
  "list.yaml": ({ note, steps, ending, arrows }) => [
    "operations:",
    "  run:",
    `    # ${note}`,
    ...indented("    - ", steps),
    "schema: |",
    `  CREATE TABLE t (id int PRIMARY KEY, a int${ending}); -- ${note}`,
    `entities: {t: {lifecycle: {transitions: [${["p -> q", ...arrows.map((arrow) => arrow.replace("-->", "->"))].join(", ")}]}}}`,
  ],
  "notes.md": ({ note, steps, ending, arrows }) => [
    `Prose *as*   typed ${note}`,
    "",
    "## t",
    "~~~sql",
    `CREATE TABLE t (id int PRIMARY KEY, a int${ending}); -- ${note}`,
    "~~~",
    "```mermaid",
    "stateDiagram-v2",
    "\tp --> q",
    ...indented("\t", arrows),
    "```",
    "run",
    "===",
    "- An item",
    "",
    "  ```steps",
    ...indented("  ", steps),
    "  ```",
  ],
};

const unique = inEntity("t", ({ keys, span }) => ({ keys: [...keys, { kind: "unique", span, columns: ["a"] }] }));
const returning = inLifecycle(({ transitions, span }) => ({
  transitions: [...transitions, { span, from: "q", to: "p", effects: [] }],
}));

const change = fc.oneof(
  fc.nat(STEPS.length).map((at) => ({ steps: STEPS.toSpliced(at, 0, "pass") })),
  fc.nat(STEPS.length - 1).map((at) => ({ steps: STEPS.toSpliced(at, 1) })),
  fc.constant({ steps: STEPS.with(0, `${STEPS[0]} FOR UPDATE`) }),
  fc.constant({ ending: " UNIQUE", editOf: unique }),
  fc.constant({ arrows: ["q --> p"], editOf: returning }),
);

const style = fc.record({
  newline: fc.constantFrom("\n", "\r\n", "\r"),
  encoding: fc.constantFrom("utf-8", "utf-16le", "utf-16be", "windows-1252"),
  hasMark: fc.boolean(),
  endsLine: fc.boolean(),
});

function bytesOf(lines, { newline, encoding, hasMark, endsLine }) {
  const mark = hasMark && encoding !== "windows-1252" ? "\ufeff" : "";
  return encode(mark + lines.join(newline) + (endsLine ? newline : ""), encoding);
}

testRuns(
  "changes no byte outside an edit, in any notation, line ending or encoding",
  { quick: 40, all: 300 },
  async (runs) => {
    const property = fc.asyncProperty(
      fc.constantFrom(...Object.keys(FORMS)),
      noise,
      change,
      style,
      async (file, note, after, how) => {
        const before = { note, steps: STEPS, ending: "", arrows: [] };
        const start = await designFilesOf(file, bytesOf(FORMS[file](before), how));
        const editOf = after.editOf ?? newSteps("run", after.steps.join("\n"));
        const result = await rewrite(start, { kind: "edit", edit: editOf(start.design) });
        const expected = bytesOf(FORMS[file]({ ...before, ...after }), how);
        expect(result.files.get(file).toString("latin1")).toBe(expected.toString("latin1"));
      },
    );
    await fc.assert(property, { seed: 6, ...runs });
  },
);

it.each([
  ["a.yaml", "~~~yaml\ntitle: a\n~~~\n"],
  ["a.md", "````markdown\n# a\n````\n"],
])("writes inside the fence that is around all of %s", async (file, text) => {
  const { files } = await rewrite(await designFilesOf(file, text), { kind: "answer", question: "q", key: "B" });
  expect(Buffer.from(files.get(file)).toString()).toMatch(/answers:\n {2}q: B\n(~~~|```\n````)\n$/);
});
