import { spokenDuration } from "../../analysis/wording.js";
import { historyOf } from "../../explore/outcome/writes.js";
import { columnSlot } from "../../explore/slots.js";
import { advice } from "../../fixes/advice/outline.js";
import { forCopy } from "../../fixes/advice/state.js";
import { invalidation } from "../../fixes/copies/invalidation.js";
import { readPrimary } from "../../fixes/copies/read-primary.js";
import { orderedQueue } from "../../fixes/delivery/ordered-queue.js";
import { letItFail } from "../../fixes/faults/catch-refused.js";
import { oneTransaction } from "../../fixes/faults/one-transaction.js";
import { outboxForFault } from "../../fixes/faults/outbox.js";
import { redelivery } from "../../fixes/faults/redelivery.js";
import type { Guide, Rule } from "../rule.js";
import { faultIn } from "../runs/faulted.js";
import { mirroredOf } from "../runs/mirrored.js";
import { faultText } from "../runs/phrases.js";

const guide: Guide = {
  level: "high; low where a ttl ends it",
  what: "A mirror ends up wrong through a race, a fault, or a refill from a replica.",
  why: "A slow reader can put an old value back just after it was invalidated, and nothing removes it again.",
  mend: "Give entries a ttl, or change the copy in the transaction that changes its source.",
  example: `
 entities:
   shelves:
     fields: {id: int primary key, books: int not null}
     mirrors:
       books: SELECT count(*) FROM copies WHERE shelf_id = :id
   copies:
     fields:
       id: serial primary key
       shelf_id: int not null references shelves on delete restrict
 operations:
   POST /shelves/:id/copies: |
+    BEGIN
     INSERT INTO copies (shelf_id) VALUES (:id)
-    SELECT count(*) AS n FROM copies WHERE shelf_id = :id
-    UPDATE shelves SET books = :n WHERE id = :id
+    UPDATE shelves SET books = books + 1 WHERE id = :id
+    COMMIT`,
};

export const staleCache: Rule = {
  id: "stale-cache",
  check: "race-condition",
  guide,
  fixes: [
    redelivery,
    readPrimary,
    orderedQueue,
    letItFail,
    oneTransaction,
    outboxForFault,
    invalidation,
    advice(forCopy),
  ],
  diagnose(anomaly, { design }) {
    if (anomaly.kind !== "mirror" || anomaly.cause === "alone") return undefined;
    const {
      name,
      subject,
      ttl,
      site,
      watched,
      state,
      sourceWrite,
      copyWrite,
      operation: writer,
    } = mirroredOf(anomaly, design);
    const fault = faultIn(anomaly);
    const hasRead = historyOf(anomaly.trail).events.some(
      (event) => event.by === copyWrite?.by && event.kind === "sql" && event.statement.kind === "select",
    );
    const isCounted =
      copyWrite?.kind === "row" && anomaly.trial.lab.usage.isQuantity(columnSlot(subject, site.column ?? ""));
    const isRefill =
      copyWrite?.after !== undefined &&
      !isCounted &&
      copyWrite.by !== sourceWrite?.by &&
      hasRead &&
      anomaly.cause !== "fault";
    const operation = (isRefill ? copyWrite.by.program.operation : undefined) ?? writer;
    const invalidates =
      writer !== undefined && anomaly.trial.lab.conflicts.claimsOf(writer).writes.has(`resource ${name}`);
    const isRelayed = anomaly.trial.scope.operations.some(
      (other) =>
        other.trigger.kind !== "request" && anomaly.trial.lab.conflicts.claimsOf(other).writes.has(`resource ${name}`),
    );
    // Until its ttl an entry may lag by design. What is worth a note is an invalidation that loses a race.
    if (!operation || (ttl !== undefined && (anomaly.cause === "fault" || !(invalidates || isRelayed))))
      return undefined;
    const how =
      anomaly.cause === "fault" && fault
        ? `If ${faultText(fault)}`
        : anomaly.cause === "replica"
          ? `When ${operation.name} refills it from a lagging replica`
          : anomaly.cause === "order"
            ? "When messages are handled out of order"
            : isRefill
              ? `When ${operation.name} stores a value that it read before ${writer?.name === operation.name ? "another run" : writer?.name} changed the source`
              : "When two writers overlap";
    const step = (isRefill ? copyWrite : (copyWrite ?? sourceWrite))?.step;
    return {
      operation,
      subject,
      detail: site.column === undefined ? (ttl === undefined ? [] : ["until-ttl"]) : [site.column],
      causes: [`stale ${name}`, `desync ${name}`],
      severity: ttl === undefined ? "high" : "low",
      harmed: { subject, column: site.column },
      watched,
      message: `${how}, ${state}. ${ttl === undefined ? "Nothing corrects it." : `It stays wrong for up to ${spokenDuration(ttl)}.`}`,
      test: `Run this timeline, let the system settle, and assert that ${name} agrees with its source.`,
      site: { ...site, operation, rival: writer, step },
      question:
        ttl === undefined
          ? undefined
          : {
              key: ["may-lag", name],
              text: `May ${name} be wrong for up to ${spokenDuration(ttl)}, even after an invalidation?`,
              span: step?.span ?? operation.span,
              options: [
                { key: "A", label: "Yes: that is what the ttl is for", dismisses: true },
                { key: "B", label: "No: a change must show at once" },
              ],
              recommended: "A",
            },
    };
  },
};
