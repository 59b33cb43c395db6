import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { audit } from "../../src/audit/audit.js";
import { EditInspections } from "../../src/audit/edit-inspections.js";
import { examine, flawId, flawsOf } from "../../src/audit/examine.js";
import { verifier } from "../../src/audit/verify.js";
import { observe } from "../../src/explore/behaviour.js";
import { Lab } from "../../src/explore/prepared-design.js";
import * as editedRaces from "../../src/explore/reuse/edited-races.js";
import { Budget } from "../../src/explore/search/budget.js";
import { applyEdit } from "../../src/model/edit.js";
import { designOf, isSerious } from "../checks/auditing.js";
import { jobDesign } from "../explore/random-jobs.js";
import { SCHEMA, transaction } from "../explore/random-transactions.js";
import { spyOnExport } from "../spying.js";
import { testRuns } from "../tiers.js";
import { TICKETS } from "./designs.js";

/** Whether these steps, in place of those that book a seat, count as a fix of the double spend. */
const isVerified = async (book) => (await judgementsOf(book)).next().value === "verified";

/** The quick judgement, and then the thorough one. */
async function judgementsOf(book) {
  const design = await designOf(TICKETS);
  const context = { design, behaviour: observe(design, new Budget()) };
  const examination = examine(context);
  const [flaw] = examination.checks.flatMap(({ flaws }) => flaws);
  const { operations } = await designOf({ ...TICKETS, operations: { book } });
  const verify = verifier(context, examination);
  return (function* () {
    for (const isThorough of [false, true]) yield verify(flaw, { operations }, isThorough);
  })();
}

const [READ, CHECK, TAKE] = TICKETS.operations.book;

test.each([
  ["a guarded update", [`${TAKE} AND seats > 0`, "require rows = 1"]],
  ["a row lock", ["BEGIN", `${READ} FOR UPDATE`, CHECK, TAKE, "COMMIT"]],
])("%s is verified", async (_, steps) => {
  expect(await isVerified(steps)).toBe(true);
});

test.each([
  ["leaves the race", ["BEGIN", READ, CHECK, TAKE, "COMMIT"]],
  ["turns it into a lost update", [READ, CHECK, "UPDATE shows SET seats = :seats - 1 WHERE id = :id"]],
  ["turns it into a deadlock", ["BEGIN", `${READ} FOR SHARE`, CHECK, TAKE, "COMMIT"]],
  ["rejects every request", [READ, "require 1 = 2", TAKE]],
  ["never takes a seat", [READ, CHECK]],
  ["never sells the last seat", [`${TAKE} AND seats > 1`, "require rows = 1"]],
  ["takes every seat", ["UPDATE shows SET seats = 0 WHERE id = :id AND seats > 0", "require rows = 1"]],
  ["drops the check", [TAKE]],
])("an edit that %s is not", async (_, steps) => {
  expect(await isVerified(steps)).toBe(false);
});

test.each([
  ["unproven", ["BEGIN", READ, CHECK, TAKE, "COMMIT"]],
  ["harmful", ["BEGIN", `${READ} FOR SHARE`, CHECK, "COMMIT", "BEGIN", `${READ} FOR SHARE`, TAKE, "COMMIT"]],
])("an edit that the finding's own race refutes turns out %s when that is asked", async (judgement, steps) => {
  expect([...(await judgementsOf(steps))]).toEqual(["refuted", judgement]);
});

const READS_FIRST = fc.constantFrom(
  "SELECT units AS seen FROM bins WHERE id = :a\nUPDATE bins SET units = :seen + 1 WHERE id = :a",
  "SELECT units FROM bins WHERE id = :a\nrequire units > 0\nUPDATE bins SET units = units - 1 WHERE id = :a",
  "SELECT cash FROM tills WHERE id = :a\nrequire cash >= :b\nUPDATE tills SET cash = :cash - :b WHERE id = :a",
);

/** Holds each verified fix to a full audit of the mended design, and counts them. */
function confirmFixes(design) {
  const flawsIn = (version) => examine({ design: version, behaviour: observe(version, new Budget()) });
  const { findings } = audit(design);
  const known = [...findings.map(({ id }) => id), ...flawsIn(design).covered];
  const verified = findings.flatMap(({ id, fixes }) =>
    fixes.filter((fix) => fix.verified).map(({ edit }) => ({ id, edit })),
  );
  for (const { id, edit } of verified) {
    const left = flawsOf(flawsIn(applyEdit(design, edit)));
    expect(left.map(flawId)).not.toContain(id);
    expect(known).toEqual(expect.arrayContaining(left.filter(isSerious).map(flawId)));
  }
  return verified.length;
}

testRuns("a full audit of the mended design agrees with each verified fix", { quick: 3, all: 25 }, async (runs) => {
  let verified = 0;
  const property = fc.asyncProperty(READS_FIRST, transaction(2), transaction(2), async (flawed, first, second) => {
    verified += confirmFixes(await designOf({ schema: SCHEMA, operations: { flawed, first, second } }));
  });
  await fc.assert(property, { seed: 33, ...runs, endOnFailure: true, unbiased: true });
  expect(verified).toBeGreaterThan(0);
});

testRuns(
  "a finding's own race refutes no edit that would be verified without it",
  { quick: 6, all: 30 },
  async (runs) => {
    const lock = fc.constantFrom("", " FOR UPDATE", " FOR SHARE");
    const take = fc.constantFrom(
      [TAKE],
      [`${TAKE} AND seats > 0`, "require rows = 1"],
      [`${TAKE} AND seats = :seats`, "require rows = 1"],
    );
    const seen = { refuted: 0, verified: 0 };
    const property = fc.asyncProperty(lock, take, fc.boolean(), async (lock, take, isWrapped) => {
      const body = [READ + lock, CHECK, ...take];
      const steps = isWrapped ? ["BEGIN", ...body, "COMMIT"] : body;
      const spy = vi.spyOn(EditInspections.prototype, "showsAgain");
      const quick = await isVerified(steps);
      seen.refuted += Number(spy.mock.results.some(({ value }) => value));
      seen.verified += Number(quick);
      spy.mockReturnValue(false);
      expect(await isVerified(steps).finally(() => spy.mockRestore())).toBe(quick);
    });
    await fc.assert(property, { seed: 34, ...runs, endOnFailure: true, unbiased: true });
    expect(seen.refuted).toBeGreaterThan(0);
    expect(seen.verified).toBeGreaterThan(0);
  },
);

testRuns("so it does where some races and start data are spared", { quick: 1, all: 6 }, async (runs) => {
  const seen = { spared: 0, verified: 0 };
  const { racesAfterEdit } = editedRaces;
  spyOnExport(editedRaces, "racesAfterEdit").mockImplementation((...all) => {
    const isNeeded = racesAfterEdit(...all);
    return (a, b) => {
      seen.spared += Number(!isNeeded(a, b));
      return isNeeded(a, b);
    };
  });
  const property = fc.asyncProperty(jobDesign, async (data) => {
    seen.verified += confirmFixes(await designOf(data));
  });
  await fc.assert(property, { seed: 35, ...runs, endOnFailure: true, unbiased: true });
  expect(seen.spared).toBeGreaterThan(0);
  expect(seen.verified).toBeGreaterThan(0);
});

test("a rival that meets a changed step is raced again, and one that does not is spared", async () => {
  const schema = `${SCHEMA} CREATE TABLE notes (id int PRIMARY KEY, count int NOT NULL);`;
  const sell = "UPDATE tills SET cash = cash + 1 WHERE id = :a";
  const others = {
    refund: "UPDATE tills SET cash = cash - 1 WHERE id = :a",
    tally: `${sell}\nUPDATE notes SET count = count + 1 WHERE id = :a`,
  };
  const design = await designOf({ schema, operations: { sell, ...others } });
  const after = await designOf({ schema, operations: { sell: `${sell}\nUPDATE notes SET count = 0 WHERE id = :a` } });
  const edit = { operations: after.operations };
  const lab = new Lab(applyEdit(design, edit), new Budget());
  const isNeeded = editedRaces.racesAfterEdit(observe(design, new Budget()), lab, edit, undefined);
  const [edited, refund, tally] = lab.design.operations;
  expect([edited, refund, tally].map((rival) => isNeeded(edited, rival))).toEqual([true, false, true]);
});
