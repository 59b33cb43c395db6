import fc from "fast-check";
import { expect, test } from "vitest";
import { parseDocument } from "yaml";
import { Source } from "../../src/read/source.js";
import { parseJson } from "../../src/read/yaml/json.js";
import { TreeBuilder } from "../../src/read/yaml/tree.js";

const text = fc.string({ unit: fc.constantFrom(...'ab \n\t"\\/:,#{}[]<&*é😀\u0001') });
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(text, fc.integer(), fc.double({ noNaN: true }), fc.constantFrom(true, false, null, "<<")),
    fc.array(tie("value"), { maxLength: 3 }),
    fc.dictionary(text, tie("value"), { maxKeys: 3 }),
  ),
}));

function treeOf(source, node) {
  const builder = new TreeBuilder(source);
  const spelled = (_, part) => {
    if (part instanceof Map) return [...part];
    return part?.spanAt ? { ...part, end: part.spanAt(1, part.text.length) } : part;
  };
  return JSON.stringify([builder.build(node), builder.problems], spelled);
}

function expectAsLibrary(json) {
  const source = new Source("design.json", json);
  const { contents, errors } = parseDocument(source.text, { schema: "core", uniqueKeys: false });
  expect(errors).toEqual([]);
  expect(treeOf(source, parseJson(source.text))).toBe(treeOf(source, contents));
}

test("JSON is read as the YAML library reads it", () => {
  const property = fc.property(fc.dictionary(text, value), fc.constantFrom(0, 2), (object, indent) =>
    expectAsLibrary(JSON.stringify(object, null, indent)),
  );
  fc.assert(property, { seed: 1, numRuns: 300 });
  expectAsLibrary('\n {"a": 1.0, "a": -0, "b": 1e999, "<<": {"c": "\\u00e9\\/"}, "d": null}\r\n');
});

test.each(["{a: 1}", '{"a": 1,}', '{"a": 1} # note', "[1]", `{"a": ${"[".repeat(200)}${"]".repeat(200)}}`])(
  "what is not one plain object is left to the library: %#",
  (other) => expect(parseJson(other)).toBeUndefined(),
);
