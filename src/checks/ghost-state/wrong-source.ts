import { stepsOf } from "../../analysis/access/of-tables.js";
import { historyOf } from "../../explore/observed/writes.js";
import { advice } from "../../fixes/advice/outline.js";
import { forTotal } from "../../fixes/advice/state.js";
import type { Flaw } from "../../fixes/flaw.js";
import { lifetimeTotal } from "../../fixes/retention/lifetime-total.js";
import { wordsOf } from "../../read/names.js";
import type { Guide, Rule } from "../rule.js";
import { evidenceOfRun } from "../runs/evidence.js";
import { placeSite } from "../runs/stale-reads.js";
import { storyOf } from "../runs/story.js";
import { valueText } from "../runs/value-text.js";

const guide: Guide = {
  level: "high",
  what: "A value that is shown as lifetime or all-time falls when something is reset.",
  why: "The number looks right until the first reset, which is long after it was tested.",
  mend: "Show it from a source that is never reset.",
  example: `
 entities:
   runners:
     fields: {id: int primary key, laps: int not null, past: int not null}
 operations:
   POST /runners/:id/lap: |
     UPDATE runners SET laps = laps + 1 WHERE id = :id
   start a new week:
     trigger: cron
     singleton: true
     steps: UPDATE runners SET past = past + laps, laps = 0
   GET /runners/:id: |
     SELECT laps, past FROM runners WHERE id = :id
-    show "All-time laps" = laps
+    show "All-time laps" = past + laps`,
};

const NEVER_FALLS =
  /\b(life ?time|all ?time|ever|cumulative|since (launch|inception|the beginning|day one|joining|sign ?up))\b/;

export const wrongSource: Rule = {
  id: "wrong-source",
  check: "ghost-state",
  guide,
  fixes: [lifetimeTotal, advice(forTotal)],
  find: ({ design, behaviour }) =>
    behaviour.operations.flatMap((operation) =>
      stepsOf(operation).flatMap((step): Flaw[] => {
        const fall =
          step.kind === "show" && NEVER_FALLS.test(wordsOf(step.label).join(" "))
            ? behaviour.fallOf(operation, step.label)
            : undefined;
        if (!fall) return [];
        const { trial, trail, before, after, cause } = fall;
        const write = historyOf(trail).writes.findLast(({ by }) => by.program.operation === cause);
        const column = Object.keys(write?.after ?? {}).find(
          (name) => Number(write?.after?.[name]) < Number(write?.before?.[name]),
        );
        return [
          {
            subject: operation.name,
            detail: [after.label],
            span: step.span,
            severity: "high",
            ...evidenceOfRun(design, trail),
            message: `"${after.label}" should never fall, but it comes from a value that ${cause.name} resets: it drops from ${valueText(before.value)} to ${valueText(after.value)}.`,
            test: `Read "${after.label}", run ${cause.name}, and assert that it has not fallen.`,
            site: {
              ...(write && placeSite(behaviour.lab, write, column)),
              operation,
              step,
              rival: cause,
              cause: "alone",
            },
            story: storyOf(trial, trail),
          },
        ];
      }),
    ),
};
