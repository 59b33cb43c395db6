import type { AnomalyOf } from "../../explore/observed/anomaly.js";
import { isSameHome } from "../../explore/observed/differences.js";
import { historyOf, type Write } from "../../explore/observed/writes.js";
import { forFault } from "../../fixes/advice/faults.js";
import { advice } from "../../fixes/advice/outline.js";
import { forRace } from "../../fixes/advice/races.js";
import { naturalKey } from "../../fixes/delivery/idempotency-key.js";
import { numberedKey } from "../../fixes/delivery/numbered-key.js";
import { uniqueUntilStarted } from "../../fixes/delivery/queue-settings.js";
import { transactionalEngine } from "../../fixes/dialect/engine.js";
import { catchRefused, letItFail } from "../../fixes/faults/catch-refused.js";
import { compensation } from "../../fixes/faults/compensation.js";
import { earlyClaim } from "../../fixes/faults/early-claim.js";
import { intentFirst } from "../../fixes/faults/intent-first.js";
import { oneTransaction } from "../../fixes/faults/one-transaction.js";
import { outboxForFault } from "../../fixes/faults/outbox.js";
import { redelivery } from "../../fixes/faults/redelivery.js";
import { saveBeforeMoving } from "../../fixes/faults/save-before-moving.js";
import { sendFirst } from "../../fixes/faults/send-first.js";
import { onlyIfAnswered } from "../../fixes/flaw.js";
import { advisoryLock } from "../../fixes/locking/advisory-lock.js";
import { serializable } from "../../fixes/locking/isolation-level.js";
import { oneScript } from "../../fixes/redis/one-script.js";
import { reliableQueue } from "../../fixes/redis/reliable-queue.js";
import { durableState } from "../../fixes/retention/durable-state.js";
import type { Design, Operation } from "../../model/design.js";
import { isMereRepeat } from "../../model/faults.js";
import type { Guide, Rule } from "../rule.js";
import type { Diagnosis } from "../runs/diagnosis.js";
import { siteOfHome } from "../runs/events.js";
import { faultTest, halfDone, type Interruption, interruptionOf } from "../runs/interruptions.js";
import { both, consequence } from "../runs/phrases.js";
import { askWhetherApart } from "../runs/subscriber-apart.js";
import { askWhetherSetAside } from "./set-aside.js";

const guide: Guide = {
  level: "high; med where a refused job is noted for a person",
  what: "A fault, a rejection or an overlap with another request leaves some of an operation's writes and not the others.",
  why: "The data is left in a shape that no finished request gives, and no retry mends it.",
  mend: "Put the writes in one transaction, or undo the earlier ones when a later one fails.",
  example: `
 entities:
   clubs:
     fields: {id: serial primary key, name: text not null}
   officers:
     fields:
       club_id: int primary key references clubs on delete cascade
       person: text not null
 operations:
   POST /clubs: |
+    BEGIN
     INSERT INTO clubs (name) VALUES (:name) RETURNING id
     INSERT INTO officers (club_id, person) VALUES (:id, :person)
+    COMMIT`,
};

/** Nothing was cut off: the work was done, and its repeat did other work on top. */
function isRedone({ trail, differences }: AnomalyOf<"unfinished">, { fault, attempt }: Interruption): boolean {
  const isRepeat = isMereRepeat(fault?.fault);
  const again = historyOf(trail).writes.filter(({ by }) => by !== attempt && by.program === attempt.program);
  return isRepeat && again.some((write) => differences.some(({ fact }) => isSameHome(fact, write)));
}

/** A request has come after the fault, and the job's next run has then written over what the struck one had put aside. */
function overwrittenBatch(
  { trail }: AnomalyOf<"unfinished">,
  { attempt }: Interruption,
): { readonly feeder: Operation; readonly move: Write } | undefined {
  const { writes } = historyOf(trail);
  const fed = writes.find(({ by }) => by.seat === undefined && by.program.operation.trigger.kind === "request");
  const isLeft = ({ id }: Write): boolean =>
    writes.findLast((other) => other.by === attempt && other.id === id)?.after !== undefined;
  const move = writes.find(
    (write) =>
      fed !== undefined &&
      write.at > fed.at &&
      write.kind === "entry" &&
      write.by.program === attempt.program &&
      write.subject !== fed.subject &&
      write.after &&
      isLeft(write),
  );
  return fed && move && { feeder: fed.by.program.operation, move };
}

function interrupted(anomaly: AnomalyOf<"unfinished">, design: Design): Diagnosis | undefined {
  const interruption = interruptionOf(anomaly);
  if (!interruption) return undefined;
  const { operation, opening, cause, done, undone, fault } = interruption;
  const home = (anomaly.leftBehind[0] ?? anomaly.differences[0])?.fact;
  const batch = overwrittenBatch(anomaly, interruption);
  const story = batch
    ? `${opening}, and ${batch.feeder.name} comes before the next run, that run overwrites ${batch.move.subject} before it is saved: ${consequence(anomaly.differences)}.`
    : `${opening}, ${halfDone(anomaly)}. Nothing finishes the work or undoes it.`;
  const question = askWhetherSetAside(anomaly, interruption) ?? askWhetherApart(anomaly);
  return {
    operation,
    detail: [],
    causes: [cause],
    // An answer either dismisses it or says that the work is lost.
    severity: question && !onlyIfAnswered(question, design) ? "med" : "high",
    question,
    differences: anomaly.differences,
    message: isRedone(anomaly, interruption)
      ? `${opening}, the second run takes another path and writes again: ${consequence(anomaly.differences)}.`
      : story,
    test: faultTest(interruption, fault ? "all of its work stands, or none" : "it leaves nothing behind"),
    site: {
      operation,
      step: (fault ? (undone[0] ?? done.at(-1)) : done.at(-1))?.step,
      move: batch?.move.step,
      ...siteOfHome(design, home),
    },
  };
}

/** Writes that interleave with no stale read among them. */
function interleaved({ trial, trail, differences }: AnomalyOf<"unsound">, design: Design): Diagnosis | undefined {
  const home = differences[0]?.fact;
  const { writes } = historyOf(trail);
  const write = writes.findLast((other) => home && isSameHome(other, home)) ?? writes.at(-1);
  const operation = write?.by.program.operation ?? trial.operations[0];
  if (!home || !operation) return undefined;
  const rival = writes.find(({ by }) => by !== write?.by)?.by.program.operation ?? operation;
  return {
    operation,
    detail: [],
    causes: [`interleaved ${operation.name}`, ...trial.scope.operations.map(({ name }) => `interleaved ${name}`)],
    severity: "high",
    differences,
    message: `When ${both(operation, rival)} overlap, ${consequence(differences)}. That cannot happen when they take turns.`,
    test: `Run ${both(operation, rival)} in this order, and assert that the result is that of one after the other.`,
    site: {
      operation,
      rival,
      step: write?.step,
      ...siteOfHome(design, home),
    },
  };
}

/** The last resort: a bad result that fits no other rule. */
export const partialWrite: Rule = {
  id: "partial-write",
  check: "ghost-state",
  guide,
  fixes: [
    saveBeforeMoving,
    oneScript,
    reliableQueue,
    advisoryLock,
    serializable,
    uniqueUntilStarted,
    transactionalEngine,
    redelivery,
    catchRefused,
    letItFail,
    naturalKey,
    numberedKey,
    earlyClaim,
    sendFirst,
    oneTransaction,
    compensation,
    outboxForFault,
    intentFirst,
    durableState,
    advice((flaw, design) => (flaw.site.cause === "race" ? forRace : forFault)(flaw, design)),
  ],
  diagnose(anomaly, { design }) {
    if (anomaly.kind === "unfinished") return interrupted(anomaly, design);
    return anomaly.kind === "unsound" ? interleaved(anomaly, design) : undefined;
  },
};
