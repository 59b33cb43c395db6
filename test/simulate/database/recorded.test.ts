import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { exploreScenario, type ScenarioOutcome } from "../../../src/explore/scenario.js";
import { readDesign } from "../../../src/read/index.js";
import { sampledEach } from "../../tiers.js";

const races = readFileSync("test/fixtures/databases/recorded.jsonl", "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));

const inOrder = (object: object) => Object.entries(object).sort(([a], [b]) => a.localeCompare(b));

function wordsFor({ requests, tables, shown, deadlock, sound }: ScenarioOutcome) {
  const data = inOrder(tables).flatMap(([name, rows]) => rows.map((row) => `${name} ${JSON.stringify(inOrder(row))}`));
  const told = requests.map((ending, at) => (ending === "ok" ? `ok ${JSON.stringify(inOrder(shown[at]))}` : ending));
  return [...told, ...data.sort(), deadlock ? "deadlock" : "", sound ? "sound" : "unsound"].join("; ");
}

const hasFailure = ({ requests }: ScenarioOutcome) => requests.includes("failed");

function onlyIn(outcomes: readonly ScenarioOutcome[], others: readonly ScenarioOutcome[]) {
  return outcomes.filter((outcome) => !others.map(wordsFor).includes(wordsFor(outcome)));
}

describe("the outcomes that real servers gave", () => {
  sampledEach(
    it,
    races,
    5,
  )("$name", async ({ design: written, outcomes: real }) => {
    const design = await readDesign(JSON.stringify(written), "race.json");
    const { complete, outcomes } = exploreScenario(design, design.scenarios[0]);
    let missed = onlyIn(real, outcomes);
    let invented = onlyIn(outcomes, real);
    // A server picks one victim of a deadlock, where the model tries each.
    if (real.some(({ deadlock }) => deadlock)) invented = invented.filter(({ deadlock }) => !deadlock);
    // Which harmless transactions PostgreSQL's serializable level fails depends on its pages.
    if (design.database === "postgres" && design.isolation === "serializable") {
      missed = missed.filter((outcome) => !hasFailure(outcome));
      invented = invented.filter((outcome) => !(outcome.sound && (hasFailure(outcome) || real.some(hasFailure))));
    }
    expect(complete).toBe(true);
    expect({ missed: missed.map(wordsFor), invented: invented.map(wordsFor) }).toEqual({ missed: [], invented: [] });
  });
});
