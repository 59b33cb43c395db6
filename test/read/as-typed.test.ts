import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { designData } from "../../src/write/yaml.js";
import { read } from "./reading.js";

const FOLDER = "test/fixtures/designs/state-machine";
const meaning = async (text) => designData(await read(text));

const tabbed = (text, width, isChanged) =>
  text
    .split("\n")
    .map((line, at) => (isChanged(at) ? line.replace(/^ +/, (run) => run.replaceAll(" ".repeat(width), "\t")) : line))
    .join("\n");

test.each([
  [2, "every line", () => true],
  [4, "every line", () => true],
  [8, "every line", () => true],
  [2, "every other line", (at) => at % 2 === 0],
  [4, "every third line", (at) => at % 3 === 0],
])("a tab stands for %i spaces on %s", async (width, _, isChanged) => {
  for (const name of readdirSync(FOLDER).slice(0, 8)) {
    const text = readFileSync(`${FOLDER}/${name}`, "utf8");
    expect(await meaning(tabbed(text, width, isChanged)), name).toEqual(await meaning(text));
  }
});

test.each([
  ["“Shop: one”", "Shop: one"],
  ["“Shop” # a comment", "Shop"],
  ["‘Ann’s shop’", "Ann’s shop"],
  ["“Buy now” and “Pay later”", "“Buy now” and “Pay later”"],
  ["‘Buy now’ button", "‘Buy now’ button"],
  ["’90s classics", "’90s classics"],
  ['"The\n  “Buy now”\n  button"', "The “Buy now” button"],
])("title: %s", async (typed, title) => {
  expect((await read(`title: ${typed}\ndatabase: “mysql”\n`)).title).toBe(title);
});
