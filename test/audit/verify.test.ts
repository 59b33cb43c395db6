import { expect, test } from "vitest";
import { examine } from "../../src/audit/examine.js";
import { verifier } from "../../src/audit/verify.js";
import { observe } from "../../src/explore/behaviour.js";
import { Budget } from "../../src/explore/search/budget.js";
import { designOf } from "../checks/auditing.js";
import { TICKETS } from "./designs.js";

/** Whether these steps, in place of those that book a seat, count as a fix of the double spend. */
async function isVerified(book) {
  const design = await designOf(TICKETS);
  const context = { design, behaviour: observe(design, new Budget()) };
  const examination = examine(context);
  const [flaw] = examination.checks.flatMap(({ flaws }) => flaws);
  const { operations } = await designOf({ ...TICKETS, operations: { book } });
  return verifier(context, examination)(flaw, { operations }) === "verified";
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
