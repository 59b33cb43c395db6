import { footprintOf, resourcesWritten } from "../../analysis/access/footprint.js";
import { columnSlot } from "../../analysis/dataflow/slots.js";
import { spokenDuration } from "../../analysis/wording.js";
import type { Anomaly } from "../../explore/observed/anomaly.js";
import { historyOf, type Write } from "../../explore/observed/writes.js";
import { advice } from "../../fixes/advice/outline.js";
import { forCopy } from "../../fixes/advice/state.js";
import { invalidation } from "../../fixes/copies/invalidation.js";
import { readPrimary } from "../../fixes/copies/read-primary.js";
import { acknowledgeLast } from "../../fixes/delivery/acknowledgement.js";
import { orderedQueue } from "../../fixes/delivery/ordered-queue.js";
import { uniqueUntilStarted } from "../../fixes/delivery/queue-settings.js";
import { letItFail } from "../../fixes/faults/catch-refused.js";
import { oneTransaction } from "../../fixes/faults/one-transaction.js";
import { outboxForFault } from "../../fixes/faults/outbox.js";
import { redelivery } from "../../fixes/faults/redelivery.js";
import type { Inquiry } from "../../fixes/flaw.js";
import type { Operation } from "../../model/design.js";
import type { Span } from "../../model/source.js";
import type { Guide, Rule } from "../rule.js";
import type { Diagnosis } from "../runs/diagnosis.js";
import { faultIn } from "../runs/interruptions.js";
import { faultText } from "../runs/phrases.js";
import { type Mirrored, mirroredOf } from "../runs/wrong-mirror.js";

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

/** The copy's last write, where it stores what its request had read from the source. */
function refillIn(
  { trail, trial, cause }: Anomaly,
  { subject, site, sourceWrite, copyWrite }: Mirrored,
): Write | undefined {
  if (!copyWrite?.after || copyWrite.by === sourceWrite?.by || cause === "fault") return undefined;
  const isCounted = copyWrite.kind === "row" && trial.lab.usage.isQuantity(columnSlot(subject, site.column ?? ""));
  const hasRead = historyOf(trail).events.some(
    (event) => event.by === copyWrite.by && event.kind === "sql" && event.statement.kind === "select",
  );
  return hasRead && !isCounted ? copyWrite : undefined;
}

/** Until its ttl an entry may lag by design. What is worth a note is an invalidation that loses a race. */
function lagsByDesign({ trial, cause }: Anomaly, { name, ttl, operation: writer }: Mirrored): boolean {
  if (ttl === undefined) return false;
  const invalidates = (operation: Operation): boolean =>
    resourcesWritten(footprintOf(operation, trial.lab.design)).includes(name);
  const relays = trial.scope.operations.filter(({ trigger }) => trigger.kind !== "request");
  return cause === "fault" || ![...(writer ? [writer] : []), ...relays].some(invalidates);
}

function circumstanceOf(anomaly: Anomaly, operation: Operation, writer: Operation, isRefill: boolean): string {
  const fault = faultIn(anomaly);
  if (anomaly.cause === "fault" && fault) return `If ${faultText(fault)}`;
  if (anomaly.cause === "replica") return `When ${operation.name} refills it from a lagging replica`;
  if (anomaly.cause === "order") return "When messages are handled out of order";
  if (!isRefill) return "When two writers overlap";
  return `When ${operation.name} stores a value that it read before ${writer.name === operation.name ? "another run" : writer.name} changed the source`;
}

function askWhetherMayLag(name: string, ttl: number, span: Span): Inquiry {
  return {
    key: ["may-lag", name],
    text: `May ${name} be wrong for up to ${spokenDuration(ttl)}, even after an invalidation?`,
    why: "Readers get the old value for that long.",
    span,
    options: [
      { key: "A", label: "Yes: that is what the ttl is for", dismisses: true },
      { key: "B", label: "No: a change must show at once" },
    ],
    recommended: "A",
  };
}

export const staleCache: Rule = {
  id: "stale-cache",
  check: "race-condition",
  guide,
  fixes: [
    uniqueUntilStarted,
    acknowledgeLast,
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
    const mirrored = mirroredOf(anomaly, design);
    const { name, subject, ttl, site, watched, state, sourceWrite, copyWrite, operation: writer } = mirrored;
    if (!writer || lagsByDesign(anomaly, mirrored)) return undefined;
    const refill = refillIn(anomaly, mirrored);
    const lateWrite = anomaly.cause === "order" ? copyWrite : undefined;
    const operation = (refill ?? lateWrite)?.by.program.operation ?? writer;
    const step = (copyWrite ?? sourceWrite)?.step;
    const what = `${circumstanceOf(anomaly, operation, writer, refill !== undefined)}, ${state}.`;
    const forGood: Diagnosis = {
      operation,
      subject,
      detail: site.column === undefined ? [] : [site.column],
      causes: [`stale ${name}`, `desync ${name}`],
      severity: "high",
      harmed: { kind: site.entity ? "row" : "entry", subject, column: site.column },
      watched,
      message: `${what} Nothing corrects it.`,
      mentions: mirrored.sources,
      test: `Run this timeline, let the system settle, and assert that ${name} agrees with its source.`,
      site: { ...site, operation, rival: writer, step },
    };
    if (ttl === undefined) return forGood;
    return {
      ...forGood,
      detail: ["until-ttl"],
      severity: "low",
      message: `${what} It stays wrong for up to ${spokenDuration(ttl)}.`,
      question: askWhetherMayLag(name, ttl, step?.span ?? operation.span),
    };
  },
};
