import { evidenceOf } from "../../analysis/statements.js";
import { advice } from "../../fixes/advice/outline.js";
import { groupBy } from "../../model/collections.js";
import { printStepLine } from "../../write/steps.js";
import type { Guide, Rule } from "../rule.js";
import { lineOf } from "../runs/phrases.js";

const guide: Guide = {
  level: "med",
  what: "A step can never run: its guards exclude each other, or the request has ended before it.",
  why: "Either the step is not needed, or a guard says something other than what was meant.",
  mend: "Correct the guard, or delete the step.",
  example: `
 entities:
   parcels:
     fields: {id: serial primary key, weight: int not null}
   surcharges:
     fields: {id: serial primary key, weight: int not null}
 operations:
   POST /parcels: |
     require :weight <= 30
     BEGIN
     INSERT INTO parcels (weight) VALUES (:weight)
-    if :weight > 200:
+    if :weight > 20:
       INSERT INTO surcharges (weight) VALUES (:weight)
     COMMIT`,
};

export const deadStep: Rule = {
  id: "dead-step",
  check: "race-condition",
  guide,
  fixes: [
    advice(({ site: { check } }, { database }) => ({
      title: "Correct this guard, or delete what lies behind it",
      tradeOff: "What the step does has not been examined, so audit again once it can run.",
      lines: check ? [printStepLine(check, database)] : [],
    })),
  ],
  find: ({ design, behaviour }) => {
    const dead = behaviour.coverage.unreached.filter(({ isDead }) => isDead);
    return Array.from(groupBy(dead, ({ guard }) => guard).values(), ([{ operation, step, guard }]) => {
      const text = printStepLine(guard, design.database);
      return {
        subject: operation.name,
        detail: [text],
        span: step.span,
        severity: "med",
        ...evidenceOf([{ operation, step: guard }]),
        message: `${operation.name} never gets to ${lineOf(step)}: no values get past \`${text}\` on ${lineOf(guard)} and the guards before it.`,
        test: `Send the request that ${lineOf(step)} is meant for, and assert that it takes effect.`,
        site: { operation, step, check: guard },
      };
    });
  },
};
