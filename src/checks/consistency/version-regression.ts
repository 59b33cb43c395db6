import type { Flaw } from "../../analysis/flaw.js";
import { restartsOf } from "../../explore/experiments/restart.js";
import type { RunRule } from "../runs/diagnosis.js";
import { evidenceOfRun } from "../runs/evidence.js";
import { lineOf, placeText, valueText } from "../runs/phrases.js";
import { causeOfRace, placeSite } from "../runs/stale.js";
import { storyOf } from "../runs/story.js";
import { watchEntry, watchWrite } from "../runs/watched.js";
import type { Rule } from "../types.js";

export const versionRegression: RunRule = {
  id: "version-regression",
  diagnose(anomaly, { design }) {
    if (anomaly.kind !== "regression") return undefined;
    const { write, column, cause } = anomaly;
    const { operation } = write.by.program;
    const { trigger } = operation;
    const place = placeText(write, column);
    const when =
      trigger.kind === "queue"
        ? "When an older message comes late"
        : cause === "alone"
          ? "With an older value"
          : "When it is overtaken";
    return {
      operation,
      detail: [place],
      claims: [causeOfRace(operation, write.subject), ...(trigger.kind === "queue" ? [`order ${operation.name}`] : [])],
      severity: "high",
      harmed: { subject: write.subject, column },
      watched: [watchWrite(design, write, column, "goes back")],
      message: `${when}, ${lineOf(write.step)} takes ${place} back from ${valueText(write.before?.[column])} to ${valueText(write.after?.[column])}. It must never go down.`,
      test: `Run ${operation.name} with a value older than the one stored, and assert that ${place} stays as it is.`,
      site: { ...placeSite(anomaly.trial.lab, write, column), operation, step: write.step },
    };
  },
};

/** A reload that brings back an older value than memory held. */
export const regressionOnRestart: Rule = {
  id: "version-regression",
  check: ({ design, behaviour }) =>
    restartsOf(behaviour).flatMap(({ resource, trial, cell, write, clean, crash }): Flaw[] => {
      const { before, after, trail } = crash;
      if (!resource.monotonic || !clean.keptBy || after === null || Number(after) >= Number(before)) return [];
      return [
        {
          rule: "version-regression",
          subject: resource.name,
          detail: ["restart"],
          span: resource.span,
          severity: "high",
          ...evidenceOfRun(design, trail),
          message: `After a crash ${resource.name} comes back as ${valueText(after)}, although it had reached ${valueText(before)}. It must never go down.`,
          test: `Kill the process before it saves ${resource.name}, and assert that no value is used twice after the restart.`,
          site: { resource, operation: write.by.program.operation, step: write.step, cause: "restart" },
          story: storyOf(trial, trail, [watchEntry(design, resource.name, cell.key, "goes back", 0)]),
        },
      ];
    }),
};
