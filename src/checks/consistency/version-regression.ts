import type { Anomaly } from "../../explore/observed/anomaly.js";
import { advice } from "../../fixes/advice/outline.js";
import { forOrder } from "../../fixes/advice/races.js";
import { orderedQueue } from "../../fixes/delivery/ordered-queue.js";
import { versionGuard } from "../../fixes/delivery/version-guard.js";
import type { Flaw } from "../../fixes/flaw.js";
import { atomicUpsert } from "../../fixes/races/atomic-upsert.js";
import { guardedUpdate } from "../../fixes/races/guarded-update.js";
import type { AuditContext } from "../context.js";
import type { Guide, Rule } from "../rule.js";
import type { Diagnosis } from "../runs/diagnosis.js";
import { evidenceOfRun } from "../runs/evidence.js";
import { lineOf, placeText } from "../runs/phrases.js";
import { causeOfLostClaim, causeOfRace, placeSite } from "../runs/stale-reads.js";
import { storyOf } from "../runs/story.js";
import { valueText } from "../runs/value-text.js";
import { watchEntry, watchWrite } from "../runs/watched-values.js";

const guide: Guide = {
  level: "high",
  what: "A `monotonic` value goes down, through a late event or a restored checkpoint.",
  why: "Newer data is replaced by older, and whatever compares versions is misled.",
  mend: "Write only when the new value is higher.",
  example: `
 entities:
   cars:
     fields: {id: int primary key, odometer: int not null}
     monotonic: [odometer]
 operations:
   store a reading:
     trigger: {queue: reading_taken}
     steps: |
       UPDATE cars SET odometer = :km
-        WHERE id = :id
+        WHERE id = :id AND odometer < :km`,
};

function regressionInRun(anomaly: Anomaly, { design }: AuditContext): Diagnosis | undefined {
  if (anomaly.kind !== "regression") return undefined;
  const { write, column, cause } = anomaly;
  const { operation } = write.by.program;
  const { trigger } = operation;
  const place = placeText(write, column);
  const byRequest = cause === "alone" ? "With an older value" : "When it is overtaken";
  // Two times within one moment read alike.
  const [from, to] = [write.before, write.after].map((row) => valueText(row?.[column]));
  const hasLapsed = anomaly.trail.world.fault === "expiry";
  const when = trigger.kind === "queue" && !hasLapsed ? "When an older message comes late" : byRequest;
  return {
    operation,
    detail: [place],
    causes: hasLapsed ? [`lapsed ${operation.name} ${place}`, causeOfLostClaim(operation, write.subject)] : undefined,
    claims: [causeOfRace(operation, write.subject), ...(trigger.kind === "queue" ? [`order ${operation.name}`] : [])],
    severity: "high",
    harmed: { kind: write.kind, subject: write.subject, column },
    watched: [watchWrite(design, write, column, "goes back")],
    message: `${when}, ${lineOf(write.step)} takes ${place} back ${from === to ? "to an earlier time" : `from ${from} to ${to}`}. It must never go down.`,
    test: `Run ${operation.name} with a value older than the one stored, and assert that ${place} stays as it is.`,
    site: { ...placeSite(anomaly.trial.lab, write, column), operation, step: write.step },
  };
}

/** A reload that brings back an older value than memory held. */
function regressionsOnRestart({ design, behaviour }: AuditContext): Flaw[] {
  return behaviour.restarts().flatMap(({ resource, trial, cell, write, clean, crash }): Flaw[] => {
    const { before, after, trail } = crash;
    if (!resource.monotonic || !clean.keptBy || after === null || Number(after) >= Number(before)) return [];
    return [
      {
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
  });
}

export const versionRegression: Rule = {
  id: "version-regression",
  check: "consistency",
  guide,
  fixes: [versionGuard, orderedQueue, guardedUpdate, atomicUpsert, advice(forOrder)],
  find: regressionsOnRestart,
  diagnose: regressionInRun,
};
