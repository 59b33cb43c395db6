import { expect, test } from "vitest";
import { flawsOn, idsOf } from "./auditing.js";

const unmet = async (scenario) =>
  idsOf(
    await flawsOn({
      schema: "CREATE TABLE permits (id int PRIMARY KEY, status text NOT NULL);",
      externals: { "registry.check": { effect: "none", returns: ["known", "unknown"] } },
      operations: {
        review: `call answer = registry.check(:id)
if answer = 'unknown':
  UPDATE permits SET status = 'void' WHERE id = :id
  reject`,
      },
      scenarios: {
        kept: {
          given: { permits: [{ id: 1, status: "valid" }] },
          in_turn: true,
          requests: [{ review: { id: 1 } }],
          never: "SELECT id FROM permits WHERE status = 'void'",
          ...scenario,
        },
      },
    }),
    "unmet-expectation",
  );

test("what a scenario forbids is looked for under each answer of an external", async () => {
  expect(await unmet({})).toEqual(["unmet-expectation:kept"]);
});

test("an answer with which the requests end otherwise than expected is not the scenario's", async () => {
  expect(await unmet({ expect: ["ok"] })).toEqual([]);
});
