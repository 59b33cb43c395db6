import type { AnomalyOf } from "../../explore/observed/anomaly.js";
import { overtakingIn } from "../../explore/observed/overtaken.js";
import { historyOf } from "../../explore/observed/writes.js";
import { advice } from "../../fixes/advice/outline.js";
import { forOrder } from "../../fixes/advice/races.js";
import { orderedQueue } from "../../fixes/delivery/ordered-queue.js";
import { versionGuard } from "../../fixes/delivery/version-guard.js";
import type { Inquiry } from "../../fixes/flaw.js";
import { statusGuard } from "../../fixes/lifecycles/status-guard.js";
import { when } from "../../fixes/technique.js";
import { unique } from "../../model/collections.js";
import type { Design, Operation } from "../../model/design.js";
import { queueOf } from "../../model/queues.js";
import type { Guide, Rule } from "../rule.js";
import type { Diagnosis } from "../runs/diagnosis.js";
import { siteOfHome } from "../runs/events.js";
import { consequence } from "../runs/phrases.js";
import { staleReadsIn } from "../runs/stale-reads.js";

const guide: Guide = {
  level: "high",
  what: "Messages that are handled out of order leave an outcome that their publish order would not.",
  why: "Most queues keep no order across consumers or retries, so an old value can land last.",
  mend: "Use a queue that is ordered by the row's key, or guard the write with a version.",
  example: `
 entities:
   signs:
     fields: {id: int primary key, notice: text not null}
 queues:
-  notice_changed: {ordered: false}
+  notice_changed: {ordered_by: id}
 operations:
   PUT /signs/:id: |
     publish notice_changed(id = :id, notice = :notice)
   update the sign:
     trigger: {queue: notice_changed}
     steps: UPDATE signs SET notice = :notice WHERE id = :id`,
};

function askAboutArrival(late: Operation, early: Operation, subject: string): Inquiry {
  return {
    key: ["arrival-order", ...unique([late.name, early.name]).sort(), subject],
    text: `Events from outside arrive in any order, and the last to arrive decides what ${subject} holds. Can an older event reach ${late.name} after a newer one${late === early ? "" : ` has reached ${early.name}`}?`,
    span: late.span,
    options: [
      { key: "A", label: "Yes: the sender retries, or sends them side by side" },
      { key: "B", label: "No, or either order is right", dismisses: true },
    ],
    recommended: "A",
  };
}

/** Where the events do not say which came first, it rests on the guess that one of them did. */
function fromOutside({ trail, differences, isStated }: AnomalyOf<"swapped">, design: Design): Diagnosis | undefined {
  const { events, writes } = historyOf(trail);
  const [early, late] = events.flatMap(({ kind, by }) => (kind === "start" && by?.seat !== undefined ? by : []));
  const trigger = late?.program.operation.trigger;
  if (!early || !late || trigger?.kind !== "queue") return undefined;
  const { operation } = late.program;
  const rival = early.program.operation;
  const subject = differences[0]?.fact.subject ?? "";
  return {
    operation,
    detail: [trigger.queue],
    causes: unique([`order ${operation.name}`, `order ${rival.name}`]),
    severity: isStated ? "high" : "med",
    differences,
    guesses: isStated
      ? []
      : [`the events of ${trigger.queue} are taken to have a true order, which their arrival need not keep`],
    question: isStated ? undefined : askAboutArrival(operation, rival, subject),
    message: `An older event on ${trigger.queue} arrives after a newer one, and the result is not that of the order in which they happened: ${consequence(differences)}.`,
    test: "Deliver the two events in both orders, and assert the same result.",
    site: {
      operation,
      step: writes.findLast(({ by }) => by === late)?.step,
      ...siteOfHome(design, differences[0]?.fact),
      cause: "order",
    },
  };
}

export const eventReordering: Rule = {
  id: "event-reordering",
  check: "race-condition",
  guide,
  // A queue keeps an order only among the messages of one consumer.
  fixes: [versionGuard, when(({ site }) => !site.rival, orderedQueue), statusGuard, advice(forOrder)],
  diagnose(anomaly, { design }) {
    if (anomaly.kind === "swapped") return fromOutside(anomaly, design);
    // Where a hold has run out, two deliveries overlap because of that, and not because of their order.
    const isOfOrder = anomaly.kind === "unsound" && !anomaly.trail.world.fault && staleReadsIn(anomaly).length === 0;
    if (anomaly.kind !== "reordered" && !isOfOrder) return undefined;
    const { late, ahead } = overtakingIn(anomaly) ?? {};
    const { differences } = anomaly;
    if (!late || !ahead || differences.length === 0) return undefined;
    const [{ operation }, { operation: rival }] = [late.program, ahead.program];
    const [queue, other] = [queueOf(design, operation)?.name, queueOf(design, rival)?.name];
    if (queue === undefined) return undefined;
    const circumstance =
      rival === operation
        ? `a later message on ${queue} overtakes an earlier one`
        : `a later message on ${other} reaches ${rival.name} before ${operation.name} has handled an earlier one${other === queue ? "" : ` on ${queue}`}`;
    // Two consumers whose order matters are one flaw, whichever of them comes late.
    const ofBoth = `order ${unique([operation.name, rival.name]).sort()}`;
    const { events, writes } = historyOf(anomaly.trail);
    const step =
      writes.findLast(({ by }) => by.program.operation === operation)?.step ??
      events.findLast((event) => event.by === late && event.step)?.step;
    return {
      operation,
      detail: [queue],
      causes: [`order ${operation.name}`, ofBoth],
      claims: [ofBoth],
      severity: "high",
      differences,
      message: `When ${circumstance}, ${consequence(differences)}.`,
      test: "Deliver the two messages in reverse, and assert the same result as in their publish order.",
      site: {
        operation,
        rival: rival === operation ? undefined : rival,
        step,
        ...siteOfHome(design, differences[0]?.fact),
        cause: "order",
      },
    };
  },
};
