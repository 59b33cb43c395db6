import type { Flaw } from "../../analysis/flaw.js";
import { stepsOf } from "../../analysis/statements.js";
import { fallOf } from "../../explore/experiments/reset.js";
import { historyOf } from "../../explore/outcome/writes.js";
import { wordsOf } from "../../read/names.js";
import { evidenceOfRun } from "../runs/evidence.js";
import { valueText } from "../runs/phrases.js";
import { placeSite } from "../runs/stale.js";
import { storyOf } from "../runs/story.js";
import type { Rule } from "../types.js";

const NEVER_FALLS =
  /\b(life ?time|all ?time|ever|cumulative|since (launch|inception|the beginning|day one|joining|sign ?up))\b/;

export const wrongSource: Rule = {
  id: "wrong-source",
  check: ({ design, behaviour }) =>
    [...behaviour.found.keys()].flatMap((operation) =>
      stepsOf(operation).flatMap((step): Flaw[] => {
        const fall =
          step.kind === "show" && NEVER_FALLS.test(wordsOf(step.label).join(" "))
            ? fallOf(behaviour, operation, step.label)
            : undefined;
        if (!fall) return [];
        const { trial, trail, before, after, cause } = fall;
        const write = historyOf(trail).writes.findLast(({ by }) => by.program.operation === cause);
        const column = Object.keys(write?.after ?? {}).find(
          (name) => Number(write?.after?.[name]) < Number(write?.before?.[name]),
        );
        return [
          {
            rule: "wrong-source",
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
