import type { AnomalyOf } from "../../explore/observed/anomaly.js";
import { historyOf } from "../../explore/observed/writes.js";
import { forFault } from "../../fixes/advice/faults.js";
import { advice } from "../../fixes/advice/outline.js";
import { forDroppedPublish } from "../../fixes/advice/queues.js";
import { acknowledgeLast, nextMessage, stopAtFailure } from "../../fixes/delivery/acknowledgement.js";
import { deadLetterQueue, keepEveryMessage, uniqueUntilStarted } from "../../fixes/delivery/queue-settings.js";
import { letItFail } from "../../fixes/faults/catch-refused.js";
import { when } from "../../fixes/technique.js";
import type { Design } from "../../model/design.js";
import { acksByStep, hasLanes, queueOf } from "../../model/queues.js";
import type { Event } from "../../simulate/events.js";
import { partialWrite } from "../ghost-state/partial-write.js";
import type { Rule } from "../rule.js";
import type { Diagnosis } from "../runs/diagnosis.js";
import { siteOfHome } from "../runs/events.js";
import { faultTest, halfDone, type Interruption, interruptionOf } from "../runs/interruptions.js";
import { consequence, lineOf } from "../runs/phrases.js";

/** Work that is left undone because the queue lets go of its message. */

interface Loss {
  readonly why: string;
  readonly event: Event | undefined;
}

function lossByBatch({ trail }: AnomalyOf<"unfinished">, { fault }: Interruption, design: Design): Loss | undefined {
  const { events } = historyOf(trail);
  const end = events.find((event) => event.kind === "end" && (event.by?.batch?.length ?? 0) > 1);
  const operation = end?.by?.program.operation;
  if (end?.kind !== "end" || !operation || end.ending === "failed") return undefined;
  if (!acksByStep(operation)) return { why: "To end without failing acknowledges the whole batch", event: end };
  const isOvertaken = fault !== undefined && hasLanes(queueOf(design, operation));
  return isOvertaken
    ? { why: "The batch goes on, so the failed message comes again after a later one", event: fault }
    : undefined;
}

function lossIn(anomaly: AnomalyOf<"unfinished">, interruption: Interruption, design: Design): Loss | undefined {
  const { events } = historyOf(anomaly.trail);
  const { fault } = interruption;
  const passing = events.find((event) => event.kind === "ack" && event.skipped.length > 0);
  if (passing)
    return { why: "The offset of the next message is committed past it, so it never comes again", event: passing };
  const dropped = events.find((event) => event.kind === "dead letter" && event.target === undefined);
  if (dropped?.kind === "dead letter")
    return { why: `${dropped.message.queue} then drops the message, and no dead-letter queue keeps it`, event: fault };
  const ack = fault && events.find((event) => event.kind === "ack" && event.by === fault.by);
  const isAcked = ack?.kind === "ack" && (ack.by?.batch?.length ?? 1) === ack.acked.length;
  if (!fault || !ack || !isAcked) return lossByBatch(anomaly, interruption, design);
  const how = events.indexOf(ack) < events.indexOf(fault) ? "was already acknowledged" : "is acknowledged all the same";
  return { why: `The message ${how} on ${lineOf(ack.step)}, so it never comes again`, event: ack };
}

function lost(anomaly: AnomalyOf<"unfinished">, design: Design): Diagnosis | undefined {
  const interruption = interruptionOf(anomaly);
  const loss = interruption && lossIn(anomaly, interruption, design);
  const operation = loss?.event?.by?.program.operation;
  if (!interruption || !loss || !operation) return undefined;
  const { differences, leftBehind } = anomaly;
  const { fault, opening, cause } = interruption;
  const isBacklog = anomaly.trial.calls.length > 1;
  const start = fault ? opening : `When one message of a batch makes it end on ${lineOf(loss.event?.step)}`;
  return {
    operation,
    detail: [],
    causes: [cause],
    severity: "high",
    differences,
    message: `${start}, ${isBacklog ? consequence(differences) : halfDone(anomaly)}. ${loss.why}.`,
    test: fault
      ? faultTest(interruption, "the work of every message is done in the end")
      : `Give ${operation.name} both messages in one batch, and assert that the work of each is done.`,
    site: {
      operation,
      step: loss.event?.step,
      ...siteOfHome(design, (differences[0] ?? leftBehind[0])?.fact),
    },
  };
}

function swallowed({ publish, differences }: AnomalyOf<"swallowed">, design: Design): Diagnosis | undefined {
  const operation = publish.by?.program.operation;
  const { queue, dueAt } = publish.message;
  const key = design.queues.find(({ name }) => name === queue)?.uniqueBy;
  const isOwn = publish.droppedFor?.fields === publish.by?.params;
  const other = dueAt === undefined ? "says something else" : "is for another time";
  return (
    operation && {
      operation,
      detail: [queue],
      severity: "high",
      differences,
      message: isOwn
        ? `It publishes to ${queue} with the ${key} of the job that it is running, so the new message is dropped: ${consequence(differences)}.`
        : `While a message with the same ${key} waits, ${queue} drops the new one, though it ${other}: ${consequence(differences)}.`,
      test: isOwn
        ? `Run ${operation.name} so that it publishes, and assert that the new job runs.`
        : `Run ${operation.name} twice before the first job starts, and assert that the second takes effect.`,
      site: { operation, step: publish.step, ...siteOfHome(design, differences[0]?.fact) },
    }
  );
}

/** A `partial-write` whose cause is in the queue. It comes before the rules that would blame the fault alone. */
export const lostMessage: Rule = {
  ...partialWrite,
  fixes: [
    when(({ site }) => site.fault?.kind !== "outage" && site.step?.kind !== "publish", stopAtFailure),
    when(({ site }) => site.step?.kind === "ack", acknowledgeLast),
    when(({ site }) => site.fault === undefined, nextMessage),
    when(({ site }) => site.fault !== undefined && site.step === site.fault.step, deadLetterQueue),
    letItFail,
    when(({ site }) => site.step?.kind === "publish", uniqueUntilStarted),
    keepEveryMessage,
    advice((flaw, design) => (flaw.site.step?.kind === "publish" ? forDroppedPublish(flaw) : forFault(flaw, design))),
  ],
  diagnose(anomaly, { design }) {
    if (anomaly.kind === "swallowed") return swallowed(anomaly, design);
    return anomaly.kind === "unfinished" ? lost(anomaly, design) : undefined;
  },
};
