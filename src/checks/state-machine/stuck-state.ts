import { columnSlot } from "../../analysis/dataflow/slots.js";
import { valuesOf } from "../../analysis/dataflow/terms.js";
import type { AnomalyOf } from "../../explore/observed/anomaly.js";
import type { Observations } from "../../explore/observed/observations.js";
import { columnsChanged, historyOf, type Write } from "../../explore/observed/writes.js";
import { forStuck } from "../../fixes/advice/faults.js";
import { advice } from "../../fixes/advice/outline.js";
import { acknowledgeLast } from "../../fixes/delivery/acknowledgement.js";
import { outlastTheClaim } from "../../fixes/delivery/queue-settings.js";
import { letItFail } from "../../fixes/faults/catch-refused.js";
import { earlyClaim } from "../../fixes/faults/early-claim.js";
import { intentFirst } from "../../fixes/faults/intent-first.js";
import { oneTransaction } from "../../fixes/faults/one-transaction.js";
import { outboxForFault } from "../../fixes/faults/outbox.js";
import { redelivery } from "../../fixes/faults/redelivery.js";
import { sendFirst } from "../../fixes/faults/send-first.js";
import { sweeper } from "../../fixes/faults/sweeper.js";
import { ownLifetime } from "../../fixes/retention/own-lifetime.js";
import { type Design, named } from "../../model/design.js";
import type { AuditContext } from "../context.js";
import { heldForGood } from "../retained-state/missing-lifetime.js";
import type { Guide, Rule } from "../rule.js";
import type { Diagnosis } from "../runs/diagnosis.js";
import { faultIn, faultTest, type Interruption, interruptionOf } from "../runs/interruptions.js";
import { faultText, rowText } from "../runs/phrases.js";
import { valueText } from "../runs/value-text.js";
import { watchWrite } from "../runs/watched-values.js";

const guide: Guide = {
  level: "high",
  what: "After a fault, a row stays in a state that only the interrupted operation would have moved on, or a shared lock stays held. Or a message comes again for ever, or holds up those behind it.",
  why: "Processes die in the middle of their work at every deploy, and nothing picks that work up again.",
  mend: "Give the claim a deadline and add a sweeper, or do the whole of the work in one transaction.",
  example: `
 entities:
   videos:
     fields: {id: int primary key, status: text not null}
     lifecycle:
       initial: uploaded
       terminal: [ready]
       transitions: [uploaded -> encoding, encoding -> ready]
 externals:
   encoder.run: {effect: none}
 operations:
   POST /videos/:id/encode: |
     UPDATE videos SET status = 'encoding'
       WHERE id = :id AND status = 'uploaded'
     require rows = 1
     call encoder.run(:id)
     UPDATE videos SET status = 'ready' WHERE id = :id
+  finish what was left:
+    trigger: poll
+    steps: |
+      for SELECT id FROM videos WHERE status = 'encoding':
+        call encoder.run(:id)
+        UPDATE videos SET status = 'ready' WHERE id = :id`,
};

/** The interrupted run's last word on a status that the same operation, left alone, goes on to change. */
function passingState(
  anomaly: AnomalyOf<"unfinished">,
  { attempt, operation }: Interruption,
): { write: Write; field: string } | undefined {
  const { lab } = anomaly.trial;
  const { writes } = historyOf(anomaly.trail);
  const due = anomaly.expected
    ? historyOf(anomaly.expected).writes.filter(({ by }) => by.program.operation === operation)
    : [];
  for (const write of writes.filter(({ by, kind, after }) => by === attempt && kind === "row" && after)) {
    // That another row leaves this state, or that this one did earlier in its life, says nothing.
    const same = due.findIndex(({ step, id }) => step === write.step && id === write.id);
    const later = same < 0 ? due : due.slice(same + 1).filter(({ id }) => id === write.id);
    const field = columnsChanged(write).find((column) => {
      const value = write.after?.[column];
      const isLast =
        writes.findLast(({ id, subject }) => id === write.id && subject === write.subject)?.after?.[column] === value;
      const isMovedOn = later.some(
        ({ subject, before, after }) =>
          subject === write.subject && after && before?.[column] === value && after[column] !== value,
      );
      const isFlag = typeof value === "boolean" && write.before !== undefined;
      return (
        value !== null && isLast && isMovedOn && (isFlag || lab.roles.has(columnSlot(write.subject, column), "status"))
      );
    });
    if (field !== undefined) return { write, field };
  }
  return undefined;
}

/** Whether another operation names the state as one that it moves a row out of. */
function hasWayOut({ lab: { usage } }: Observations, { subject, after, by }: Write, field: string): boolean {
  const slot = columnSlot(subject, field);
  const movers = usage
    .writesTo(slot)
    .filter(
      ({ how, operation }) =>
        how === "update" && operation !== by.program.operation && operation.trigger.kind === "request",
    );
  return movers.some(({ operation }) =>
    usage
      .testsOf(slot)
      .some(
        (test) =>
          test.operation === operation && test.op === "=" && valuesOf(test.right).includes(after?.[field] ?? null),
      ),
  );
}

function heldLock(anomaly: AnomalyOf<"held lock">, design: Design): Diagnosis | undefined {
  const fault = faultIn(anomaly);
  const operation = fault?.by?.program.operation;
  if (!fault || !operation) return undefined;
  const { resource } = anomaly;
  const step = historyOf(anomaly.trail).events.find(
    (event) => event.kind === "lock" && event.resource === resource,
  )?.step;
  return {
    operation,
    subject: resource,
    detail: [],
    severity: "high",
    message: `If ${faultText(fault)} of ${operation.name}, ${resource} stays locked: it has no ttl, so every later request for that key waits for ever.`,
    test: `Kill the process while it holds ${resource}, and assert that a later request gets through.`,
    site: { operation, step, resource: named(design.resources, resource) },
  };
}

/** A key taken with `set ... if absent` that the interrupted run would have removed. */
function heldClaim(anomaly: AnomalyOf<"unfinished">, { attempt, undone }: Interruption): Write | undefined {
  const isReleased = ({ subject }: Write): boolean =>
    undone.some((event) => event.kind === "write" && event.cell.resource === subject && event.after === undefined);
  return historyOf(anomaly.trail).writes.find(
    (write) =>
      write.by === attempt &&
      write.kind === "entry" &&
      write.after &&
      isReleased(write) &&
      anomaly.trail.world.cells.has(write.id) &&
      !anomaly.trail.world.cells.get(write.id)?.expiry &&
      named(anomaly.trial.lab.design.resources, write.subject)?.ttl === undefined,
  );
}

function interrupted(anomaly: AnomalyOf<"unfinished">, { design, behaviour }: AuditContext): Diagnosis | undefined {
  const interruption = interruptionOf(anomaly);
  if (!interruption?.fault) return undefined;
  const { operation, opening, cause } = interruption;
  const about = (write: Write, field: string, stays: string, assertion: string): Omit<Diagnosis, "site"> => ({
    operation,
    detail: [write.subject],
    causes: [cause],
    at: interruption.fault?.step,
    severity: "high",
    harmed: { kind: write.kind, subject: write.subject, column: field },
    differences: anomaly.leftBehind,
    watched: [watchWrite(design, write, field, "stuck")],
    message: `${opening}, ${stays} for good. Only the interrupted run would have moved it on.`,
    test: faultTest(interruption, assertion),
  });
  const claim = heldClaim(anomaly, interruption);
  if (claim) {
    const site = { operation, step: claim.step, resource: named(design.resources, claim.subject) };
    return { ...about(claim, "value", `${claim.subject} stays taken`, `${claim.subject} is free again`), site };
  }
  const stuck = passingState(anomaly, interruption);
  if (!stuck || hasWayOut(behaviour, stuck.write, stuck.field)) return undefined;
  const { write, field } = stuck;
  const entity = named(design.entities, write.subject);
  const state = write.after?.[field];
  const shown =
    typeof state === "string"
      ? valueText(state)
      : `with ${field} = ${typeof state === "boolean" ? state : valueText(state)}`;
  return {
    ...about(
      write,
      field,
      `${rowText(design, write.subject, write.after)} stays ${shown}`,
      `no row of ${write.subject} is left ${valueText(state)}`,
    ),
    site: {
      operation,
      step: write.step,
      entity,
      column: field,
      lifecycle: entity?.lifecycles.find((each) => each.field === field),
      state: typeof state === "string" ? state : undefined,
    },
  };
}

export const stuckState: Rule = {
  id: "stuck-state",
  check: "state-machine",
  guide,
  fixes: [
    ownLifetime,
    redelivery,
    acknowledgeLast,
    outlastTheClaim,
    letItFail,
    sweeper,
    earlyClaim,
    sendFirst,
    oneTransaction,
    outboxForFault,
    intentFirst,
    advice(forStuck),
  ],
  find: heldForGood,
  diagnose(anomaly, context) {
    if (anomaly.kind === "held lock") return heldLock(anomaly, context.design);
    return anomaly.kind === "unfinished" ? interrupted(anomaly, context) : undefined;
  },
};
