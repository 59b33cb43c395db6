import { expect, it } from "vitest";
import { exploreScenario } from "../../../src/explore/scenario.js";
import { readDesign } from "../../../src/read/index.js";
import { Dice, trialOf } from "./differential/programs.js";

/** These see what a snapshot does not hold, so even a real server gives no guarantee for them. */
const UNPROTECTED = /SKIP LOCKED|ON CONFLICT|IGNORE/;

// The live comparison forgives PostgreSQL's extra failures, so it would not notice a model that fails too few.
it.each(["postgres", "mysql"] as const)("%s's serializable level lets no anomaly through", async (database) => {
  for (let seed = 1; seed <= Number(process.env.LOGIC_AUDIT_TEST_TRIALS ?? 20); seed++) {
    const { schema, given, programs } = trialOf(new Dice(seed), database);
    const operations = programs.map(({ statements }, at) => {
      const steps = statements.filter((text) => !UNPROTECTED.test(text));
      return [
        `op${at}`,
        ["BEGIN", ...steps.flatMap((text, step) => [text, `show "${step}" = rows`]), "COMMIT"],
      ] as const;
    });
    const race = { given, requests: operations.map(([name]) => ({ [name]: {} })) };
    const written = { database, isolation: "serializable", schema, operations: Object.fromEntries(operations) };
    const design = await readDesign(JSON.stringify({ ...written, scenarios: { race } }), "race.json");
    const { outcomes } = exploreScenario(design, design.scenarios[0]);
    expect(outcomes.length).toBeGreaterThan(0);
    expect(
      outcomes.filter(({ sound }) => !sound),
      JSON.stringify(written),
    ).toEqual([]);
  }
});
