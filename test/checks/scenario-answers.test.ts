import { describe, expect, test } from "vitest";
import { findingsOf, flawsOn, idsOf } from "./auditing.js";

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

describe("requests at once, whose work a worker then finishes", () => {
  const findingsOn = async (lock, promise, worker = { trigger: "poll" }) =>
    findingsOf(
      await flawsOn({
        schema: `CREATE TABLE kilns (id int PRIMARY KEY);
CREATE TABLE logs (id serial PRIMARY KEY, last int);
CREATE TABLE firings (id serial PRIMARY KEY, kiln int NOT NULL, state text NOT NULL DEFAULT 'open');`,
        externals: { "kiln.fire": { effect: "none", returns: ["fired", "cracked"] } },
        operations: {
          book: `BEGIN
SELECT id AS found FROM kilns WHERE id = :kiln ${lock}
SELECT count(*) AS taken FROM firings WHERE kiln = :kiln AND state <> 'cracked'
require taken = 0
INSERT INTO firings (kiln) VALUES (:kiln)
INSERT INTO logs (last) VALUES (NULL)
COMMIT${worker.trigger.queue ? "\npublish booked(kiln = :kiln)" : ""}`,
          fire: {
            trigger: worker.trigger,
            steps: `for SELECT id AS firing FROM firings WHERE state = 'open':
  call outcome = kiln.fire(:firing)
  UPDATE firings SET state = :outcome WHERE id = :firing${worker.rest ?? ""}`,
          },
        },
        scenarios: {
          one: { given: { kilns: [{ id: 1 }] }, requests: [{ book: { kiln: 1 } }, { book: { kiln: 1 } }], ...promise },
        },
      }),
      "unmet-expectation",
    );
  const ONE = { expect: ["ok", "rejected"] };

  describe.each([{ trigger: "poll" }, { trigger: { queue: "booked" } }])("%j", (worker) => {
    test("may both go through where the first has been released", async () => {
      expect(await findingsOn("FOR UPDATE", ONE, worker)).toEqual([]);
    });

    test("may not where they race, though the endings are the same", async () => {
      const [finding] = await findingsOn("", ONE, worker);
      expect(finding.message).toMatch(/when the requests overlap, .* The cause: book acts on what it saw/);
    });
  });

  test("may both go through while the worker, having released the first, goes on", async () => {
    const worker = { trigger: "poll", rest: "\n  UPDATE logs SET last = :firing" };
    expect(await findingsOn("FOR UPDATE", ONE, worker)).toEqual([]);
  });

  test("may not both go through where the worker's usual work lets the second in", async () => {
    const report = await flawsOn({
      schema: "CREATE TABLE kilns (id int PRIMARY KEY, state text NOT NULL);",
      operations: {
        light:
          "UPDATE kilns SET state = 'lit' WHERE id = :id AND state <> 'lit'\nrequire rows = 1\npublish lit(id = :id)",
        cool: { trigger: { queue: "lit" }, steps: "UPDATE kilns SET state = 'spent' WHERE id = :id" },
      },
      scenarios: {
        once: {
          given: { kilns: [{ id: 1, state: "new" }] },
          requests: [{ light: { id: 1 } }, { light: { id: 1 } }],
          ...ONE,
        },
      },
    });
    expect(findingsOf(report, "unmet-expectation").map(({ severity }) => severity)).toEqual(["high"]);
  });

  test("are still held to `never`", async () => {
    const never = "SELECT count(*) FROM firings HAVING count(*) > 1";
    expect(await findingsOn("FOR UPDATE", { never })).toHaveLength(1);
  });
});
