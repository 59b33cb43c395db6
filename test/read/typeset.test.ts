import { expect, it } from "vitest";
import { readDesign } from "../../src/read/index.js";
import { printDesign } from "../../src/write/yaml.js";

const read = async (step) =>
  printDesign(
    await readDesign(
      `entities: {a: {fields: {id: int primary key, n: int, s: text}}}\noperations:\n  x: |\n    ${step}`,
      "d.yaml",
    ),
  );

it.each([
  ["require :n ≥ 1 and :n ≤ 5 and :n ≠ 3", "require :n >= 1 and :n <= 5 and :n <> 3"],
  ["UPDATE a SET n = n – 1 WHERE id = :id", "UPDATE a SET n = n - 1 WHERE id = :id"],
  ["UPDATE a SET n = n – :taken × 2 WHERE n − 1 ≥ 0", "UPDATE a SET n = n - :taken * 2 WHERE n - 1 >= 0"],
])("reads a pasted %s", async (pasted, plain) => {
  expect(await read(pasted)).toBe(await read(plain));
});

it("leaves such signs alone in a string", async () => {
  expect(await read("UPDATE a SET s = '≥ 5 – 7'")).toContain("'≥ 5 – 7'");
});

it("does not subtract a remark that follows a dash", async () => {
  await expect(read("UPDATE a SET n = 0 – n")).rejects.toThrow("d.yaml:4");
});
