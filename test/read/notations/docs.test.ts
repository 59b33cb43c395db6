import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { lifecyclesOf, read, relationsOf, tablesOf } from "./facts.js";

const page = readFileSync("docs/markdown.md", "utf8");
const examples = [...page.matchAll(/^````markdown\n(.*?)^````\n\nGives: (.*?)\n\n/gms)].map(([, text, gives]) => ({
  text,
  gives: [...gives.matchAll(/`([^`]+)`/g)].map(([, fact]) => fact),
}));

test("every example on the page says what it gives", () => {
  expect(examples).toHaveLength(page.match(/^````markdown/gm).length);
});

test.each(examples)("the example that gives $gives", async ({ text, gives }) => {
  const design = await read(text);
  const facts = [
    ...tablesOf(design),
    ...relationsOf(design),
    ...design.operations.map(({ name }) => name),
    ...lifecyclesOf(design).flatMap(({ transitions, initial, terminal }) => [
      ...transitions.map(({ from, to }) => `${from} -> ${to}`),
      ...initial.map((state) => `initial ${state}`),
      ...terminal.map((state) => `terminal ${state}`),
    ]),
  ];
  expect(facts.toSorted()).toEqual(gives.toSorted());
  expect(design.unread).toEqual([]);
});
