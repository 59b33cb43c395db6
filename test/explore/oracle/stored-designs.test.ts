import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { examine, flawId } from "../../../src/audit/examine.js";
import { observe } from "../../../src/explore/behaviour.js";
import { Budget } from "../../../src/explore/search/budget.js";
import { printDesign } from "../../../src/write/yaml.js";
import { designOf } from "../../checks/auditing.js";
import { sampledEach } from "../../tiers.js";

const FOLDER = "test/fixtures/designs";
const EVERY = process.env.LOGIC_AUDIT_ORACLE_RUNS ? 1 : 16;
const FILES = readdirSync(FOLDER, { recursive: true })
  .filter((file) => file.endsWith(".yaml"))
  .sort();
const LOADED = [(name) => `worker_${name}`, (name) => `${name}_attempts`, (name) => `lease_${name}`];
/** A number of 3 or more that stands by itself. Smaller ones count rows and steps. */
const CONSTANT =
  /(?<=(?:[<>=*+-]|DEFAULT|default) |VALUES \()(?:[3-9]|[1-9]\d+)(?![\w.']| (?:second|minute|hour|day))/g;

const textOf = (file) => readFileSync(join(FOLDER, file), "utf8").replace(/^#.*$/gm, "");

function flawsIn(design) {
  return examine({ design, behaviour: observe(design, new Budget()) }).checks.flatMap(({ flaws }) => flaws);
}

/** The columns whose names the format itself gives no meaning, as it does to keys, references and marks of deletion. */
function plainColumns({ entities, resources, queues }, text) {
  const isMeant = (name) =>
    /(^|_)id$/i.test(name) ||
    new RegExp(`^ {0,4}${name}:`, "m").test(text) ||
    new RegExp(`'[^'\\n]*\\b${name}\\b[^'\\n]*'`).test(text.replace(/'[^'\n]*'/g, (quoted) => `${quoted}\n`)) ||
    [...entities, ...resources, ...queues].some((each) => each.name === name || each.softDelete === name) ||
    entities.some(({ lifecycles }) =>
      lifecycles.some(({ field, states }) => field === name || states.some((state) => state.name === name)),
    ) ||
    ["count", "text", "key", "rows", "value", "sum", "date", "to", "from", "payment", "write"].includes(name);
  return [...new Set(entities.flatMap(({ columns }) => columns.map(({ name }) => name)))].filter(
    (name) => !isMeant(name),
  );
}

const FLAWED = FILES.filter((file) => file.includes(".flawed.")).filter((_, index) => index % EVERY === 0);

sampledEach(
  test,
  FLAWED,
  8,
)("%s loses no finding of a run when its columns get loaded names", async (file) => {
  const design = await designOf(textOf(file));
  const text = printDesign(design);
  const names = plainColumns(design, text);
  const rename = LOADED[FILES.indexOf(file) % LOADED.length];
  const renamed =
    names.length > 0
      ? text.replace(
          new RegExp(`(?<![./-])\\b(${names.join("|")})\\b|(?<=\\w\\.)(${names.join("|")})\\b`, "g"),
          (name) => rename(name),
        )
      : text;
  const rulesOf = (flaws) => flaws.filter(({ story }) => story).map(({ rule }) => rule.id);

  expect(rulesOf(flawsIn(await designOf(renamed)))).toEqual(expect.arrayContaining(rulesOf(flawsIn(design))));
});

const WITH_CONSTANTS = FILES.filter((file) => textOf(file).match(CONSTANT)).filter((_, index) => index % EVERY === 0);

sampledEach(
  test,
  WITH_CONSTANTS,
  4,
)("%s has the same findings with its constants scaled", async (file) => {
  const idsIn = async (text) =>
    flawsIn(await designOf(text))
      .map(flawId)
      .sort();

  expect(await idsIn(textOf(file).replace(CONSTANT, (number) => number * 37))).toEqual(await idsIn(textOf(file)));
});
