import { readdirSync, readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { designOf, flawsOn, isSerious } from "../checks/auditing.js";
import { sampledEach } from "../tiers.js";

const FOLDER = "test/fixtures/designs";
const SLOW = /relay-follows-cursor|saga/;
const FIXTURES = readdirSync(FOLDER, { recursive: true })
  .filter((file) => file.endsWith(".yaml") && !SLOW.test(file))
  .sort();
const SECTIONS = ["entities", "resources", "queues", "externals", "operations", "invariants"];
// Names that the format or the manual gives a meaning, or that are also its own words.
const MEANINGFUL =
  /^(id|status|state|created_at|deleted_at|is_deleted|key|rows|count|message_id|.*outbox.*|.*(version|revision).*)$/;
const SCHEMA_TEXT = readFileSync("schemas/design.schema.json", "utf8");

const shuffled = (mapping) => {
  const entries = Object.entries(mapping);
  return fc.shuffledSubarray(entries, { minLength: entries.length }).map(Object.fromEntries);
};

function reordered(data) {
  const sections = Object.entries(data).map(([key, value]) => [
    key,
    SECTIONS.includes(key) ? shuffled(value) : fc.constant(value),
  ]);
  return fc.record(Object.fromEntries(sections)).chain(shuffled);
}

/** The same design with other names for its tables, columns, resources, queues, externals and operations. */
async function renamed(data, salt) {
  const { entities, resources, queues, externals, operations } = await designOf(stringify(data));
  const names = [...entities, ...entities.flatMap(({ columns }) => columns), ...resources, ...queues, ...externals]
    .map(({ name }) => name)
    .filter((name) => !MEANINGFUL.test(name) && !SCHEMA_TEXT.includes(`"${name}"`));
  const fresh = (index) => `${"zqxj"[(index + salt) % 4]}${index}`;
  const newNames = new Map(names.map((name, index) => [name, fresh(index)]));
  const newOperations = new Map(operations.map(({ name }, index) => [name, `do ${fresh(index)}`]));
  // An operation may have the name of its queue, or of a column.
  const inText = (text, under) =>
    (/^(?:queues?|fields)$/.test(under) ? undefined : newOperations.get(text)) ??
    text.replace(/"[^"]*"|\w+\.\w+|\w+/g, (word) => inWord(word, newNames));
  return rename(data, inText);
}

function inWord(word, newNames) {
  if (word.startsWith('"') || newNames.has(word)) return newNames.get(word) ?? word;
  return word.replace(/\w+/g, (part) => newNames.get(part) ?? part);
}

function rename(value, inText, under) {
  if (typeof value === "string") return inText(value, under);
  if (Array.isArray(value)) return value.map((item) => rename(item, inText, under));
  if (value === null || typeof value !== "object") return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [inText(key, under), rename(item, inText, key)]),
  );
}

/** A name can raise a severity from high to critical, make a finding suspected, and tell a link from an event; nothing else. */
const confirmedRules = ({ findings }) =>
  findings
    .filter(({ confidence, rule }) => confidence === "confirmed" && rule !== "junction-duplicates")
    .map((finding) => `${finding.rule}${isSerious(finding) ? "!" : ""}`)
    .sort();

const fixtures = (seed) =>
  fc.sample(fc.shuffledSubarray(FIXTURES, { minLength: 30, maxLength: 30 }), { seed, numRuns: 1 })[0];
const dataOf = (file) => parse(readFileSync(`${FOLDER}/${file}`, "utf8"));

sampledEach(
  test,
  [...new Set([...fixtures(1), "workflows/cold-chain.flawed.yaml"])],
  8,
)("reordering the declarations of %s changes no finding", async (file) => {
  // Of two operations that spoil each other's check alike, the later one is blamed, and stored ids rest on that.
  const nameOf = ({ id, race }) => {
    const racers = [...new Set(race?.requests.map(({ operation }) => operation))].sort();
    return racers.length > 1 ? id.split(":").with(1, racers.join()).join(":") : id;
  };
  const idsOf = async (data) =>
    (await flawsOn(stringify(data))).findings.map((f) => `${f.severity} ${nameOf(f)}`).sort();
  const expected = await idsOf(dataOf(file));
  for (const data of fc.sample(reordered(dataOf(file)), { seed: 1, numRuns: 2 }))
    expect(await idsOf(data)).toEqual(expected);
});

sampledEach(
  test,
  fixtures(2),
  8,
)("renaming things in %s changes no confirmed finding", async (file) => {
  const [before, after] = [dataOf(file), await renamed(dataOf(file), file.length)].map((data) => stringify(data));
  expect((await designOf(after)).operations.filter(({ name }) => !name.startsWith("do "))).toEqual([]);
  expect(confirmedRules(await flawsOn(after))).toEqual(confirmedRules(await flawsOn(before)));
});
