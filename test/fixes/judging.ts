import { examine } from "../../src/audit/examine.js";
import { keepsSequences } from "../../src/audit/sequences.js";
import { observe } from "../../src/explore/behaviour.js";
import { Budget } from "../../src/explore/search/budget.js";
import { named } from "../../src/model/design.js";
import { designOf, reportOn } from "../checks/auditing.js";

export const PAYMENT = { "cards.charge": { effect: "payment" } };

/** Whether the sequences of a design still do their work with these operations in place of its own. */
export async function keepsWork(data, operations) {
  const design = await designOf(data);
  const behaviour = observe(design, new Budget());
  const [flaw] = examine({ design, behaviour }).checks.flatMap(({ flaws }) => flaws);
  const edited = await designOf({ ...data, operations: { ...data.operations, ...operations } });
  return keepsSequences(behaviour, flaw, {
    operations: Object.keys(operations).map((name) => named(edited.operations, name)),
  });
}

/** Every fix that a report shows, each with its code on one line. */
export async function fixesOf(data) {
  const { findings } = await reportOn(data);
  return findings.flatMap(({ rule, fixes }) =>
    fixes.map((fix) => ({ ...fix, rule, code: fix.code.replace(/\s+/g, " ") })),
  );
}

export const verifiedCode = (fixes) => fixes.filter(({ verified }) => verified).map(({ code }) => code);
