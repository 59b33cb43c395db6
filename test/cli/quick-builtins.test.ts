import fc from "fast-check";
import { expect, test } from "vitest";
import { flatMap, flattened, fromEntries } from "../../src/cli/quick-builtins.js";

const item = fc.constantFrom(undefined, null, 0, "ab");
const lists = fc.sparseArray(fc.oneof(item, fc.sparseArray(fc.oneof(item, fc.array(item)))));

test("the plain loops give what V8's own methods give", () => {
  const change = (each, at) => (at % 3 === 0 ? [each, at] : each);
  const property = fc.property(lists, fc.constantFrom(undefined, 0, 2), (list, depth) => {
    expect(flatMap.call(list, change)).toStrictEqual(list.flatMap(change));
    expect(flattened.call(list, depth)).toStrictEqual(list.flat(depth));
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
  for (const key of ["b", 1, "constructor", "__proto__"]) {
    const entries = new Map([
      ["a", 1],
      [key, { c: 2 }],
    ]);
    expect(Object.entries(fromEntries(entries))).toEqual(Object.entries(Object.fromEntries(entries)));
  }
});
