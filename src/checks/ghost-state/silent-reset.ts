import { isOrdering } from "../../analysis/dataflow/comparisons.js";
import { partsOf } from "../../analysis/dataflow/slots.js";
import type { Loss } from "../../explore/observed/probes.js";
import { advice } from "../../fixes/advice/outline.js";
import { forReset } from "../../fixes/advice/state.js";
import { letItFail } from "../../fixes/faults/catch-refused.js";
import { oneTransaction } from "../../fixes/faults/one-transaction.js";
import type { Flaw, Inquiry } from "../../fixes/flaw.js";
import { atomicStep } from "../../fixes/races/atomic-step.js";
import { drainMap } from "../../fixes/races/drain-map.js";
import { durableState } from "../../fixes/retention/durable-state.js";
import { flushBeforeReset } from "../../fixes/retention/flush-before-reset.js";
import { named } from "../../model/design.js";
import type { AuditContext } from "../context.js";
import type { Guide, Rule } from "../rule.js";
import { evidenceOfRun } from "../runs/evidence.js";
import { isPrecious, moneyByName } from "../runs/harm.js";
import { lineOf, placeText } from "../runs/phrases.js";
import { placeSite } from "../runs/stale-reads.js";
import { storyOf } from "../runs/story.js";
import { valueText } from "../runs/value-text.js";
import { watchWrite } from "../runs/watched-values.js";

const guide: Guide = {
  level: "high",
  what: "An accumulator is cleared, and its value is never stored.",
  why: "Whatever it had counted is gone at each reset.",
  mend: "Carry the value over in the statement that clears it.",
  example: `
 entities:
   pumps:
     fields: {id: int primary key, litres: int not null, past: int not null}
 operations:
   POST /pumps/:id/pour: |
     UPDATE pumps SET litres = litres + 1 WHERE id = :id
   close the day:
     trigger: cron
     singleton: true
-    steps: UPDATE pumps SET litres = 0
+    steps: UPDATE pumps SET past = past + litres, litres = 0`,
};

function columnOf({ slot, write }: Loss): string {
  return write.kind === "row" ? partsOf(slot).name : "value";
}

function lossesThatCount({ design, behaviour }: AuditContext): Loss[] {
  return behaviour
    .losses()
    .filter(
      ({ slot, write }) =>
        !named(design.resources, write.subject)?.ephemeral && !behaviour.lab.roles.isBookkeeping(slot),
    );
}

/** A quota: some other operation holds it to a limit. */
function feedsGuards({ behaviour }: AuditContext, { slot, operation }: Loss): boolean {
  return behaviour.lab.usage
    .testsOf(slot)
    .some(
      (test) =>
        isOrdering(test) &&
        test.operation !== undefined &&
        (test.operation !== operation || operation.trigger.kind === "request"),
    );
}

function askWhetherHistoryMatters(loss: Loss, recommended: string): Inquiry {
  const place = placeText(loss.write, columnOf(loss));
  return {
    key: ["reset", place],
    text: `Is the old value of ${place} ever needed?`,
    why: `${loss.operation.name} resets it and keeps no record.`,
    span: loss.step.span,
    options: [
      { key: "A", label: "No: it only matters until the reset", dismisses: true },
      { key: "B", label: "Yes: it must be stored first" },
    ],
    recommended,
  };
}

export function askAboutQuotas(context: AuditContext): Inquiry[] {
  return lossesThatCount(context)
    .filter((loss) => feedsGuards(context, loss))
    .map((loss) => askWhetherHistoryMatters(loss, "A"));
}

function flawOf({ design, behaviour }: AuditContext, loss: Loss): Flaw {
  const { operation, step, write, trial, trail } = loss;
  const column = columnOf(loss);
  const place = placeText(write, column);
  return {
    subject: place,
    detail: [operation.name],
    span: step.span,
    severity: isPrecious(design, { ...write, column }) ? "critical" : "high",
    moneyByName: moneyByName(design, { ...write, column }),
    ...evidenceOfRun(design, trail),
    message: `${operation.name} resets ${place} on ${lineOf(step)}, and no step stores what it held first. Its value, ${valueText(write.before?.[column])} here, is lost.`,
    test: `Add to ${place}, run ${operation.name}, and assert that the amount can still be found.`,
    site: { ...placeSite(behaviour.lab, write, column), operation, step, cause: "alone" },
    story: storyOf(trial, trail, [watchWrite(design, write, column, "lost")]),
    question: operation.trigger.kind === "request" ? askWhetherHistoryMatters(loss, "A") : undefined,
  };
}

export const silentReset: Rule = {
  id: "silent-reset",
  check: "ghost-state",
  guide,
  fixes: [letItFail, atomicStep, drainMap, oneTransaction, flushBeforeReset, durableState, advice(forReset)],
  find: (context) =>
    lossesThatCount(context)
      .filter((loss) => !feedsGuards(context, loss))
      .map((loss) => flawOf(context, loss)),
};
