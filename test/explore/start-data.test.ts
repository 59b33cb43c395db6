import fc from "fast-check";
import { expect, vi } from "vitest";
import { Lab } from "../../src/explore/prepared-design.js";
import { Budget } from "../../src/explore/search/budget.js";
import { derive } from "../../src/explore/start/find-witnesses.js";
import * as alikeRuns from "../../src/explore/start/paths/alike-runs.js";
import { TrackedData } from "../../src/explore/symbolic/tracked-data.js";
import { designOf } from "../checks/auditing.js";
import { spyOnExport } from "../spying.js";
import { testRuns } from "../tiers.js";

const SCHEMA = `
  CREATE TABLE pots (id int PRIMARY KEY, level int NOT NULL, open boolean NOT NULL);
  CREATE TABLE cups (id serial PRIMARY KEY, pot_id int NOT NULL REFERENCES pots, size int NOT NULL);`;
const MAKE = "INSERT INTO pots (id, level, open) VALUES (:id, 1, true)";

const steps = fc.constantFrom(
  "UPDATE pots SET level = level + 1 WHERE id = :id",
  "UPDATE pots SET level = level + :amount WHERE id = :id AND open",
  "UPDATE pots SET level = least(level + 2, 9) WHERE id = :id",
  "UPDATE pots SET level = level - 2 WHERE id = :id",
  "UPDATE pots SET level = level - 5 WHERE id = :id AND level >= 5\nrequire rows = 1",
  "UPDATE pots SET open = false WHERE id = :id",
  "INSERT INTO cups (pot_id, size) VALUES (:id, :size)",
  "SELECT count(*) AS cups FROM cups WHERE pot_id = :id\nrequire cups < 6\nINSERT INTO cups (pot_id, size) VALUES (:id, 1)",
);
const invariants = fc.constantFrom(
  {},
  {},
  { "never too full": "SELECT id FROM pots WHERE level > 12" },
  { "closed when low": "SELECT id FROM pots WHERE NOT open AND level > 7" },
  { "few cups": "SELECT pot_id FROM cups GROUP BY pot_id HAVING count(*) > 7" },
);

const pathsIn = (lab) =>
  derive(lab).explorers.flatMap(({ operation, witnesses }) => witnesses.map(({ path }) => `${operation.name} ${path}`));

/** Traces every run, and asks every invariant after each. */
function pathsWithoutShortcuts(design) {
  const { askInvariants } = TrackedData.prototype;
  const spy = vi.spyOn(TrackedData.prototype, "askInvariants").mockImplementation(function (scope, clock) {
    askInvariants.call(this, scope, clock);
  });
  const paths = pathsIn(Object.assign(new Lab(design, new Budget()), { meetsLimits: () => true }));
  spy.mockRestore();
  return paths;
}

testRuns("tracing only what can meet a limit loses no path", { quick: 3, all: 60 }, async (runs) => {
  const property = fc.asyncProperty(steps, steps, steps, invariants, async (first, second, third, rules) => {
    const operations = { make: MAKE, first, second, third };
    const design = await designOf({ schema: SCHEMA, operations, invariants: rules });
    const paths = new Set(pathsIn(new Lab(design, new Budget())));
    expect(pathsWithoutShortcuts(design).filter((path) => !paths.has(path))).toEqual([]);
  });
  await fc.assert(property, { seed: 34, ...runs, endOnFailure: true, unbiased: true });
});

testRuns("passing over the statements that meet no form changes no start data", { quick: 3, all: 60 }, async (runs) => {
  const property = fc.asyncProperty(steps, steps, steps, invariants, async (first, second, third, rules) => {
    const design = await designOf({
      schema: SCHEMA,
      operations: { make: MAKE, first, second, third },
      invariants: rules,
    });
    const spy = vi.spyOn(TrackedData.prototype, "meetsForms").mockReturnValue(true);
    const whole = derivedIn(new Lab(design, new Budget()));
    spy.mockRestore();
    expect(derivedIn(new Lab(design, new Budget()))).toBe(whole);
  });
  await fc.assert(property, { seed: 3, ...runs });
});

/** All that is known of each witness, and what the budget was charged. */
function derivedIn(lab) {
  const witnesses = derive(lab).explorers.map(({ witnesses, search }) => [
    search.unreached.size,
    witnesses.map(({ start, params, signature, isBoundary, acts }) => [start, params, signature, isBoundary, acts]),
  ]);
  return JSON.stringify([witnesses, lab.budget.states]);
}

const otherSchemas = fc.constantFrom(
  SCHEMA,
  SCHEMA,
  SCHEMA.replace("level int NOT NULL", "level int NOT NULL CHECK (level < 3)"),
  SCHEMA.replace("size int NOT NULL", "size int NOT NULL UNIQUE"),
);

testRuns("sharing runs among tables that are alike changes no start data", { quick: 4, all: 60 }, async (runs) => {
  const { summaryOf } = alikeRuns;
  const summaries = spyOnExport(alikeRuns, "summaryOf");
  const renamed = (text) =>
    text.replaceAll("pots", "jars").replaceAll("cups (", "mugs (").replace("FROM cups", "FROM mugs");
  const property = fc.asyncProperty(steps, steps, steps, otherSchemas, async (shared, own, other, schema) => {
    const twins = { "make jar": renamed(MAKE), twin: renamed(shared), other: renamed(other) };
    const design = await designOf({
      schema: SCHEMA + renamed(schema),
      operations: { make: MAKE, shared, own, ...twins },
    });
    summaries.mockImplementation(summaryOf);
    const withSharing = derivedIn(new Lab(design, new Budget()));
    // A start with timers is never shared.
    summaries.mockImplementation((lab, operation, { start, world }, params) =>
      summaryOf(lab, operation, { start: { ...start, timers: start.timers ?? [] }, world }, params),
    );
    summaries.mockClear();
    expect(derivedIn(new Lab(design, new Budget()))).toBe(withSharing);
    expect(summaries).toHaveBeenCalled();
  });
  await fc.assert(property, { seed: 2, ...runs });
});
