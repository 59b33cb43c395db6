import { footprintOf, resourcesWritten, subjectsIn, tablesWritten } from "../../analysis/access/footprint.js";
import type { Anomaly } from "../../explore/observed/anomaly.js";
import { historyOf } from "../../explore/observed/writes.js";
import { advice } from "../../fixes/advice/outline.js";
import { forGuard } from "../../fixes/advice/races.js";
import { acknowledgeLast } from "../../fixes/delivery/acknowledgement.js";
import { fencedRow } from "../../fixes/delivery/fenced-row.js";
import { uniqueUntilStarted } from "../../fixes/delivery/queue-settings.js";
import { stillWanted } from "../../fixes/delivery/still-wanted.js";
import { oneTransaction } from "../../fixes/faults/one-transaction.js";
import { outboxForFault } from "../../fixes/faults/outbox.js";
import { statusGuard } from "../../fixes/lifecycles/status-guard.js";
import { advisoryLock } from "../../fixes/locking/advisory-lock.js";
import { serializable } from "../../fixes/locking/isolation-level.js";
import { rowLock } from "../../fixes/locking/row-lock.js";
import { sharedLock } from "../../fixes/locking/shared-lock.js";
import { singleCron, singleRunner } from "../../fixes/locking/single-runner.js";
import { dropCursor } from "../../fixes/races/drop-cursor.js";
import { guardedUpdate } from "../../fixes/races/guarded-update.js";
import { invariantCheck, invariantGuard } from "../../fixes/races/invariant-guard.js";
import { uniqueKey } from "../../fixes/races/unique-key.js";
import { oneScript } from "../../fixes/redis/one-script.js";
import { type Design, type Invariant, named, type Operation } from "../../model/design.js";
import type { Guide, Rule } from "../rule.js";
import { lapsedRow } from "../runs/causes/lapse.js";
import { faultIn } from "../runs/interruptions.js";
import { offenceText } from "../runs/offending-row.js";
import { both, faultText } from "../runs/phrases.js";
import { aboutRace } from "../runs/stale-reads.js";
import { crashBefore, withoutMishap } from "../runs/start-values.js";

const guide: Guide = {
  level: "as declared",
  what: "A query under `invariants` returns a row in some run.",
  why: "It is a rule of your business that the operations do not keep.",
  mend: "Test the rule in the write that can break it, or make it a constraint.",
  example: `
 entities:
   lifts:
     fields: {id: int primary key, riders: int not null}
 invariants:
   no lift is overloaded:
     never: SELECT id FROM lifts WHERE riders > 2
 operations:
   POST /lifts/:id/board: |
-    UPDATE lifts SET riders = riders + 1 WHERE id = :id
+    UPDATE lifts SET riders = riders + 1 WHERE id = :id AND riders < 2
     require rows = 1`,
};

function circumstanceOf(anomaly: Anomaly, operation: Operation, rival: Operation): string {
  const fault = faultIn(anomaly);
  if (anomaly.cause === "fault" && fault) return `If ${faultText(fault)}`;
  if (anomaly.cause === "race") return `When ${both(operation, rival)} overlap`;
  const [crash] = crashBefore(anomaly.trial);
  if (crash) return `After ${crash}`;
  return anomaly.cause === "alone" ? withoutMishap(anomaly.trial) : "When a message or a replica is late";
}

/** No cron runs while the system settles, so one that writes this data may yet mend it. */
function mayBeMended({ when }: Invariant, subjects: readonly string[], design: Design): boolean {
  if (when === "always") return false;
  return design.operations.some((operation) => {
    const footprint = footprintOf(operation, design);
    const written = [...tablesWritten(footprint), ...resourcesWritten(footprint)];
    return operation.trigger.kind === "cron" && written.some((name) => subjects.includes(name));
  });
}

export const invariantViolation: Rule = {
  id: "invariant-violation",
  check: "race-condition",
  guide,
  fixes: [
    oneScript,
    stillWanted,
    uniqueUntilStarted,
    acknowledgeLast,
    fencedRow,
    singleCron,
    dropCursor,
    invariantGuard,
    uniqueKey,
    guardedUpdate,
    statusGuard,
    rowLock,
    invariantCheck,
    oneTransaction,
    outboxForFault,
    advisoryLock,
    singleRunner,
    serializable,
    sharedLock,
    advice(forGuard(({ site }) => `"${site.invariant?.name}" still holds afterwards`)),
  ],
  diagnose(anomaly, { design }) {
    if (anomaly.kind !== "invariant") return undefined;
    const { trail, trial, cause, rows } = anomaly;
    const invariant = named(design.invariants, anomaly.invariant.name);
    const subjects = subjectsIn(anomaly.invariant.never, design);
    const write = historyOf(trail).writes.findLast(({ subject }) => subjects.includes(subject));
    const about = aboutRace(anomaly);
    const fault = faultIn(anomaly);
    const operation =
      about?.operation ?? fault?.by?.program.operation ?? write?.by.program.operation ?? trial.operations[0];
    if (!operation || !invariant) return undefined;
    const rival = about?.rival ?? trial.operations.find((other) => other !== operation) ?? operation;
    const place = operation.isTranslated ? ` (line ${invariant.span.line})` : "";
    const mayMend = mayBeMended(invariant, subjects, design);
    const lasting = invariant.when === "settled" ? " for good" : "";
    const duration = mayMend ? ", at least until a scheduled job runs" : lasting;
    const own = `invariant ${invariant.name} ${operation.name}`;
    const lapse = cause === "alone" ? lapsedRow(anomaly) : undefined;
    return {
      operation,
      detail: [invariant.name],
      causes: cause === "alone" ? [own] : [own, `invariant ${invariant.name}`],
      claims: [`invariant ${invariant.name}`, ...(about?.causes?.slice(0, 1) ?? [])],
      severity: invariant.severity,
      isFixedSeverity: true,
      presumes: mayMend && cause === "fault" ? "the scheduled job does not mend it" : undefined,
      gap: about?.gap,
      at: write?.by.program.operation === operation ? write.step : undefined,
      origin: lapse?.origin,
      watched: about?.watched,
      message: `${circumstanceOf(anomaly, operation, rival)}, it breaks the rule "${invariant.name}"${place}${duration}: ${offenceText(trial.lab.machine, trail.world, anomaly.invariant.never, rows[0] ?? {})}.${lapse ? ` ${lapse.text}` : ""}`,
      test: `Run this timeline, and assert that the query of "${invariant.name}" returns no row.`,
      site: {
        entity: write && named(design.entities, write.subject),
        operation,
        step: write?.by.program.operation === operation ? write.step : undefined,
        ...about?.site,
        invariant,
        rival: cause === "race" ? rival : undefined,
      },
    };
  },
};
