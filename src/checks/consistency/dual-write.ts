import type { AnomalyOf } from "../../explore/observed/anomaly.js";
import { historyOf } from "../../explore/observed/writes.js";
import { forFault } from "../../fixes/advice/faults.js";
import { advice } from "../../fixes/advice/outline.js";
import { naturalKey } from "../../fixes/delivery/idempotency-key.js";
import { numberedKey } from "../../fixes/delivery/numbered-key.js";
import { catchRefused, letItFail } from "../../fixes/faults/catch-refused.js";
import { compensation } from "../../fixes/faults/compensation.js";
import { earlyClaim } from "../../fixes/faults/early-claim.js";
import { intentFirst } from "../../fixes/faults/intent-first.js";
import { oneTransaction } from "../../fixes/faults/one-transaction.js";
import { outbox } from "../../fixes/faults/outbox.js";
import { redelivery } from "../../fixes/faults/redelivery.js";
import { sendFirst } from "../../fixes/faults/send-first.js";
import { onlyIfAnswered } from "../../fixes/flaw.js";
import { dropCursor } from "../../fixes/races/drop-cursor.js";
import { oneScript } from "../../fixes/redis/one-script.js";
import { reliableQueue } from "../../fixes/redis/reliable-queue.js";
import { durableState } from "../../fixes/retention/durable-state.js";
import { type Design, named } from "../../model/design.js";
import type { Event, EventOf } from "../../simulate/events.js";
import type { Guide, Rule } from "../rule.js";
import type { Diagnosis } from "../runs/diagnosis.js";
import { isOutward, receiverOf, tableWrittenBy } from "../runs/events.js";
import { faultTest, halfDone, interruptionOf } from "../runs/interruptions.js";
import { consequence, lineOf, rowText } from "../runs/phrases.js";
import { askWhetherApart } from "../runs/subscriber-apart.js";

const guide: Guide = {
  level: "high",
  what: "A fault separates a commit from its effect or message, or a consumer runs before the commit that it depends on.",
  why: "No transaction covers both a database and a queue. A crash between them leaves one without the other.",
  mend: "Write the message to an outbox in the same transaction, and relay it.",
  example: `
 entities:
   claims:
     fields: {id: serial primary key, story: text not null}
+  outbox:
+    fields: {claim: int primary key}
 operations:
   POST /claims: |
+    BEGIN
     INSERT INTO claims (story) VALUES (:story) RETURNING id
-    publish claim_filed(id = :id)
+    INSERT INTO outbox (claim) VALUES (:id)
+    COMMIT
+  relay:
+    trigger: poll
+    steps: |
+      for SELECT claim FROM outbox ORDER BY claim:
+        publish claim_filed(id = :claim)
+        DELETE FROM outbox WHERE claim = :claim`,
};

function separated(anomaly: AnomalyOf<"unfinished">, design: Design): Diagnosis | undefined {
  const interruption = interruptionOf(anomaly);
  const isOnlyData =
    anomaly.differences === anomaly.leftBehind &&
    anomaly.leftBehind.every(({ fact }) => fact.kind === "row" || fact.kind === "entry");
  if (!interruption?.fault || isOnlyData) return undefined;
  const { operation, done, undone, opening, cause, attempt } = interruption;
  const isWrite = (event: Event): boolean => !isOutward(event);
  const isDownstream = attempt.seat === undefined;
  // Of the calls and messages that it never came to, a later run may make some.
  const unsent = undone.filter(isOutward);
  const lost = unsent.find((event) => anomaly.differences.some(({ fact }) => fact.subject === receiverOf(event)));
  const isCron = operation.trigger.kind === "cron";
  const outward =
    ((done.some(isWrite) || isDownstream) && ((isCron && lost) || unsent[0])) ||
    (undone.some(isWrite) && done.findLast(isOutward));
  const isPayment = (event: EventOf<"call" | "publish">): boolean =>
    named(design.externals, receiverOf(event))?.effect === "payment";
  const paid = undone.some(isWrite) ? done.filter(isOutward).findLast(isPayment) : undefined;
  const trigger =
    isDownstream && done.length === 0 && operation.trigger.kind === "queue" ? operation.trigger.queue : undefined;
  const name = outward ? receiverOf(outward) : trigger;
  if (name === undefined) return undefined;
  const { trigger: source } = operation;
  const isLossy = source.kind === "queue" && named(design.queues, source.queue)?.delivery === "at-most-once";
  const write = [...done, ...undone].find((event) => event.kind === "sql");
  const command = write ? undefined : [...done, ...undone].find((event) => event.step?.redis)?.step?.redis?.name;
  // A payment that is not recorded weighs more than the message that is lost with it.
  const both = `the ${command ?? "commit"} and ${paid ? receiverOf(paid) : name}`;
  const why = isLossy
    ? `${source.queue} delivers at most once, so the message never comes again.`
    : `Nothing makes ${both} happen together.`;
  const question = askWhetherApart(anomaly);
  return {
    operation,
    detail: [name],
    causes: [cause],
    severity: question && !onlyIfAnswered(question, design) ? "med" : "high",
    question,
    differences: anomaly.differences,
    message: `${opening}, ${halfDone(anomaly)}. ${why}`,
    test: faultTest(interruption, `${both} both happened, or neither did`),
    site: {
      operation,
      step: outward ? outward.step : undefined,
      entity: named(design.entities, tableWrittenBy(write) ?? ""),
    },
  };
}

function sharingKey({ call, write }: AnomalyOf<"shared key">, design: Design): Diagnosis {
  const { operation } = write.by.program;
  const { external } = call.effect;
  const { effect } = named(design.externals, external) ?? {};
  const row = rowText(design, write.subject, write.after);
  return {
    operation,
    detail: [external, "key"],
    severity: ({ payment: "critical", notification: "med" } as const)[effect as string] ?? "high",
    isFixedSeverity: true,
    isEvident: effect === "payment",
    message: `The call for ${row} has the same key as the earlier one for another row, so ${external} does nothing, yet ${lineOf(write.step)} records it as done. The key has to tell the rows of ${write.subject} apart.`,
    test: `Run ${operation.name} for two rows of ${write.subject} that share the key's values, and assert two calls that take effect.`,
    site: { operation, step: call.step, entity: named(design.entities, write.subject) },
  };
}

/** A message that was handled while its publisher still had something to commit. */
function consumedTooSoon(anomaly: AnomalyOf<"unsound">): Diagnosis | undefined {
  const { events, writes } = historyOf(anomaly.trail);
  const { differences } = anomaly;
  const publish = events
    .filter((event) => event.kind === "publish")
    .find((event) => {
      const began = events.findIndex(({ by }) => by?.params === event.message.fields);
      const isRelay = event.by?.program.operation.trigger.kind === "poll";
      return (
        began >= 0 &&
        writes.some(
          ({ by, standsAt, at, after }) =>
            by === event.by && standsAt > began && after && (!isRelay || at < events.indexOf(event)),
        )
      );
    });
  const operation = publish?.by?.program.operation;
  if (
    !publish ||
    !operation ||
    differences.length === 0 ||
    anomaly.trial.operations.filter(({ trigger }) => trigger.kind !== "poll").length > 1
  )
    return undefined;
  return {
    operation,
    detail: [receiverOf(publish)],

    severity: "high",
    differences,
    message: `${receiverOf(publish)} is published before the commit, so its consumer can run first and not see the data: ${consequence(differences)}.`,
    test: "Hold back the commit until the consumer has run, and assert that the consumer's work still gets done.",
    site: { operation, step: publish.step },
  };
}

export const dualWrite: Rule = {
  id: "dual-write",
  check: "consistency",
  guide,
  fixes: [
    oneScript,
    reliableQueue,
    redelivery,
    dropCursor,
    catchRefused,
    letItFail,
    naturalKey,
    numberedKey,
    earlyClaim,
    sendFirst,
    oneTransaction,
    compensation,
    outbox,
    intentFirst,
    durableState,
    advice(forFault),
  ],
  diagnose(anomaly, { design }) {
    if (anomaly.kind === "shared key") return sharingKey(anomaly, design);
    return anomaly.kind === "unfinished" ? separated(anomaly, design) : undefined;
  },
};

/** The same rule with no fault. It is more specific than the rules about races, so it comes before them. */
export const earlyConsumer: Rule = {
  ...dualWrite,
  diagnose: (anomaly) => (anomaly.kind === "unsound" ? consumedTooSoon(anomaly) : undefined),
};
