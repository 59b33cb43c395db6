import { columnSlot, resourceSlot } from "../../analysis/dataflow/slots.js";
import { spokenDuration } from "../../analysis/wording.js";
import type { Anomaly } from "../../explore/observed/anomaly.js";
import type { Difference } from "../../explore/observed/differences.js";
import { historyOf, isDeed } from "../../explore/observed/writes.js";
import { advice } from "../../fixes/advice/outline.js";
import { forOverrun } from "../../fixes/advice/queues.js";
import { fencedRow } from "../../fixes/delivery/fenced-row.js";
import { versionGuard } from "../../fixes/delivery/version-guard.js";
import { statusGuard } from "../../fixes/lifecycles/status-guard.js";
import { type Design, named } from "../../model/design.js";
import { lostUpdate } from "../concurrency/lost-update.js";
import type { Rule } from "../rule.js";
import type { Diagnosis } from "../runs/diagnosis.js";
import { siteOfHome } from "../runs/events.js";
import { faultIn } from "../runs/interruptions.js";
import { consequence } from "../runs/phrases.js";
import { duplicateEffect, repeatedIn } from "./duplicate-effect.js";

/** A consumer that outlasts `redelivered_after` repeats what its successor does, or writes over it. */

/** Whether there is more of something, as against an old value in the place of a new one. */
function addsUp({ trial }: Anomaly, difference: Difference): boolean {
  if (difference.kind !== "changed") return difference.kind === "extra";
  const { kind, subject } = difference.fact;
  return trial.lab.usage.isQuantity(kind === "row" ? columnSlot(subject, difference.column) : resourceSlot(subject));
}

function overrun(anomaly: Anomaly, design: Design, isRepeat: boolean): Diagnosis | undefined {
  const fault = faultIn(anomaly);
  const operation = fault?.by?.program.operation;
  if (anomaly.kind !== "overrun" || !fault || !operation) return undefined;
  const { trail, differences, expected } = anomaly;
  const repeat = repeatedIn(trail, expected, differences);
  if (isRepeat && !(repeat && differences.some((each) => addsUp(anomaly, each)))) return undefined;
  const wait = spokenDuration(named(design.queues, fault.takenBack ?? "")?.redeliveredAfter ?? 0);
  const subject = differences[0]?.fact.subject ?? "";
  const { events, writes } = historyOf(trail);
  const late =
    writes.findLast((write) => write.by === fault.by && write.subject === subject)?.event ??
    events.findLast((event) => event.by === fault.by && isDeed(event));
  const harm = isRepeat ? "Both do the work" : "The first then goes on with what it had, after the other";
  return {
    operation: isRepeat ? (repeat?.by?.program.operation ?? operation) : operation,
    detail: isRepeat ? [] : [subject],
    causes: [`overrun ${operation.name}`],
    severity: "high",
    differences,
    message: `If a delivery takes longer than ${wait}, ${fault.takenBack} hands its message to a second consumer. ${harm}: ${consequence(differences)}.`,
    test: `Pause ${operation.name} for over ${wait}, let another consumer catch up, resume it, and assert that the result is unchanged.`,
    site: { operation, step: (isRepeat ? repeat : late)?.step, ...siteOfHome(design, differences[0]?.fact) },
  };
}

export const repeatingConsumer: Rule = {
  ...duplicateEffect,
  diagnose: (anomaly, { design }) => overrun(anomaly, design, true),
};

export const lateConsumer: Rule = {
  ...lostUpdate,
  fixes: [versionGuard, fencedRow, statusGuard, advice(forOverrun)],
  diagnose: (anomaly, { design }) => overrun(anomaly, design, false),
};
