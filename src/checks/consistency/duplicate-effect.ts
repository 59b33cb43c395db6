import { isDeepStrictEqual } from "node:util";
import type { Anomaly, AnomalyOf } from "../../explore/observed/anomaly.js";
import { type Difference, isUnsaidRepeat } from "../../explore/observed/differences.js";
import { isEcho } from "../../explore/observed/setup.js";
import type { Trail } from "../../explore/observed/trail.js";
import { historyOf, isDeed } from "../../explore/observed/writes.js";
import { forRepeat } from "../../fixes/advice/faults.js";
import { advice } from "../../fixes/advice/outline.js";
import { keyBeforeRetry } from "../../fixes/control/key-before-retry.js";
import { eventKey } from "../../fixes/delivery/event-key.js";
import { attemptKey, naturalKey } from "../../fixes/delivery/idempotency-key.js";
import { inbox } from "../../fixes/delivery/inbox.js";
import { numberedKey } from "../../fixes/delivery/numbered-key.js";
import { stillWanted } from "../../fixes/delivery/still-wanted.js";
import { oneTransaction } from "../../fixes/faults/one-transaction.js";
import { statusGuard } from "../../fixes/lifecycles/status-guard.js";
import type { Technique } from "../../fixes/technique.js";
import { type Design, named, type Trigger } from "../../model/design.js";
import { isMereRepeat } from "../../model/faults.js";
import { allSteps, type Step } from "../../model/steps.js";
import type { Event } from "../../simulate/events.js";
import type { Guide, Rule } from "../rule.js";
import type { Diagnosis } from "../runs/diagnosis.js";
import { isOutward, receiverOf, tableWrittenBy } from "../runs/events.js";
import { faultTest, interruptionOf } from "../runs/interruptions.js";
import { consequence, lineOf } from "../runs/phrases.js";
import { repeatedEnding } from "./repeated-ending.js";

const guide: Guide = {
  level: "high",
  what: "A retry or a redelivery repeats a write or an effect, or a request does its work again on a row whose life has ended.",
  why: "Clients retry after a timeout and queues deliver twice, so somebody is paid or charged twice.",
  mend: "Send an idempotency key that survives the retry, or record the message in an inbox table.",
  example: `
 externals:
   bank.pay: {effect: payment}
 operations:
   pay the prize:
     trigger: {queue: prize_won}
-    steps: call bank.pay(:winner)
+    steps: call bank.pay(:winner) key :message_id`,
};

/** The deeds of a run that touch what is wrong with it. */
function deedsOn(trail: Trail, differences: readonly Difference[]): Event[] {
  const { events, writes } = historyOf(trail);
  const isWrong = (subject: string): boolean =>
    differences.some(({ kind, fact }) => kind !== "missing" && fact.subject === subject);
  return events.filter((event) =>
    isOutward(event)
      ? isDeed(event) && isWrong(receiverOf(event))
      : writes.some((write) => write.event === event && isWrong(write.subject)),
  );
}

/** The `retry` that has run the deed's block again, if one has. */
function retryBefore(trail: Trail, deed: Event): Step | undefined {
  const { events } = historyOf(trail);
  const repeats = ({ kind, by, step }: Event): boolean =>
    kind === "again" && by === deed.by && allSteps(step ? [step] : []).some((inner) => inner === deed.step);
  return events.slice(0, events.indexOf(deed)).findLast(repeats)?.step;
}

/** A call that another operation has made already, under another key. */
function calledAgain(deeds: readonly Event[], differences: readonly Difference[]): Event | undefined {
  const twice = differences.find((each) => each.kind === "extra" && each.repeats && each.fact.kind === "effect");
  const calls = deeds.filter((deed) => deed.kind === "call" && deed.effect.external === twice?.fact.subject);
  return calls.findLast(({ by }) => by?.program !== calls[0]?.by?.program);
}

/** The same request once more, which finds the row that it has made, and adds its amount by another step. */
function addedAgain(deeds: readonly Event[], differences: readonly Difference[]): Event | undefined {
  const isAgain = ({ by: first }: Event, { by: second }: Event): boolean =>
    first !== second && first?.program === second?.program && isDeepStrictEqual(first?.params, second?.params);
  const inserts = (deed: Event): boolean => deed.kind === "sql" && deed.statement.kind === "insert";
  const raised = differences.flatMap((each) =>
    each.kind === "changed" && Number(each.actual) > Number(each.expected) ? each.fact.subject : [],
  );
  return deeds.findLast((deed) => {
    const table = tableWrittenBy(deed) ?? "";
    const isFirst = (other: Event): boolean =>
      inserts(other) && tableWrittenBy(other) === table && isAgain(other, deed);
    return raised.includes(table) && !inserts(deed) && deeds.some(isFirst);
  });
}

/** A deed that a later attempt made again, more often than the run that went well makes it. */
export function repeatedIn(
  trail: Trail,
  expected: Trail | undefined,
  differences: readonly Difference[],
): Event | undefined {
  const [deeds, due] = [deedsOn(trail, differences), expected ? deedsOn(expected, differences) : []];
  const byStep = (events: readonly Event[], { step }: Event): Event[] => events.filter((event) => event.step === step);
  const repeats = deeds.filter(
    (deed) =>
      byStep(deeds, deed).length > byStep(due, deed).length &&
      (byStep(deeds, deed).some(({ by }) => by !== deed.by) || retryBefore(trail, deed)),
  );
  const bySameStep = repeats.findLast(({ kind }) => kind === "call") ?? repeats.at(-1);
  return bySameStep ?? calledAgain(deeds, differences) ?? addedAgain(deeds, differences);
}

function about(
  design: Design,
  repeat: Event,
  differences: readonly Difference[],
): Omit<Diagnosis, "message" | "test"> | undefined {
  const operation = repeat.by?.program.operation;
  const table = tableWrittenBy(repeat) ?? "";
  const resource = repeat.kind === "write" ? named(design.resources, repeat.cell.resource) : undefined;
  return (
    operation && {
      operation,
      detail: [],
      severity: "high",
      isRepeat: true,
      differences,
      site: { operation, step: repeat.step, entity: named(design.entities, table), resource },
    }
  );
}

const RESUMED: Partial<Record<Trigger["kind"], string>> = {
  request: "the client retries",
  queue: "the message comes again",
};

function afterFault(anomaly: AnomalyOf<"unfinished">, design: Design): Diagnosis | undefined {
  const { trail, expected, differences } = anomaly;
  const interruption = interruptionOf(anomaly);
  const repeat = interruption?.fault && repeatedIn(trail, expected, differences);
  const diagnosis = repeat && about(design, repeat, differences);
  if (!interruption || !diagnosis) return undefined;
  const { fault, opening, operation, attempt } = interruption;
  const retry = repeat && retryBefore(trail, repeat);
  const deeds = deedsOn(trail, differences);
  const isByAnother = repeat?.kind === "call" && repeat === calledAgain(deeds, differences);
  const isOfOtherTry = ({ by }: Event): boolean => by?.program === attempt.program && by !== attempt;
  const isResumed = !isByAnother && historyOf(trail).events.some(isOfOtherTry);
  const again =
    (retry && `the retry on ${lineOf(retry)} runs its block again`) ??
    (isResumed
      ? (RESUMED[operation.trigger.kind] ?? "its next run does the work again")
      : `${diagnosis.operation.name} does the work again`);
  const isRepeatItself = isMereRepeat(fault?.fault);
  // What follows from a repeated request is mended where that request first does its work again.
  const sentAgain = deeds.find(isOfOtherTry);
  const isOnlyNotice = differences.every((each) => isUnsaidRepeat(design, each));
  return {
    ...diagnosis,
    // Most accept this, so it is low, and has an id of its own that a graver repeat does not share.
    ...(isOnlyNotice && { severity: "low", detail: ["notification"] }),
    at: isRepeatItself && operation !== diagnosis.operation ? sentAgain?.step : undefined,
    message: `${opening}${operation === diagnosis.operation ? "" : ` in ${operation.name}`}${isRepeatItself ? "," : `, ${again}. Then`} ${consequence(differences)}.`,
    test: faultTest(interruption, "the work was done once"),
  };
}

function withoutFault(anomaly: Anomaly, design: Design): Diagnosis | undefined {
  const isOverlap =
    anomaly.kind === "unsound" && isEcho(anomaly.trial) && anomaly.trial.operations[0]?.trigger.kind === "queue";
  if (anomaly.kind !== "restless" && !isOverlap) return undefined;
  const repeat = repeatedIn(anomaly.trail, undefined, anomaly.differences);
  const diagnosis = repeat && about(design, repeat, anomaly.differences);
  if (!diagnosis) return undefined;
  const result = consequence(anomaly.differences);
  return isOverlap
    ? {
        ...diagnosis,
        message: `If the message is delivered again while its first delivery is still running, both do the work: ${result}.`,
        test: "Deliver one message twice at the same moment, and assert that the work was done once.",
      }
    : {
        ...diagnosis,
        message: `Nothing marks a row as handled, so every run handles it again: ${result}, and so on for ever.`,
        test: `Run ${diagnosis.operation.name} twice, and assert that the second run does nothing.`,
      };
}

const onlyOnce: Technique = (flaw, design) => (flaw.site.lifecycle ? statusGuard(flaw, design) : []);

export const duplicateEffect: Rule = {
  id: "duplicate-effect",
  check: "consistency",
  guide,
  fixes: [
    onlyOnce,
    naturalKey,
    keyBeforeRetry,
    attemptKey,
    numberedKey,
    stillWanted,
    inbox,
    eventKey,
    oneTransaction,
    advice(forRepeat),
  ],
  diagnose(anomaly, { design }) {
    if (anomaly.kind === "solo") return repeatedEnding(anomaly, design);
    return anomaly.kind === "unfinished" ? afterFault(anomaly, design) : withoutFault(anomaly, design);
  },
};
