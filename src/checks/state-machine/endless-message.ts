import { advice } from "../../fixes/advice/outline.js";
import { forEndlessMessage } from "../../fixes/advice/queues.js";
import { acknowledgeLast } from "../../fixes/delivery/acknowledgement.js";
import { deadLetterQueue } from "../../fixes/delivery/queue-settings.js";
import { named } from "../../model/design.js";
import { hasLanes } from "../../model/queues.js";
import type { Rule } from "../rule.js";
import { faultIn } from "../runs/interruptions.js";
import { faultText, lineOf } from "../runs/phrases.js";
import { stuckState } from "./stuck-state.js";

/** A `stuck-state` of a message: it is never acknowledged, and never given up. */
export const endlessMessage: Rule = {
  id: stuckState.id,
  check: stuckState.check,
  guide: stuckState.guide,
  fixes: [acknowledgeLast, deadLetterQueue, advice(forEndlessMessage)],
  diagnose(anomaly, { design }) {
    const operation = anomaly.kind === "unacknowledged" && anomaly.end.by?.program.operation;
    if (!operation) return undefined;
    const { message, end } = anomaly;
    const queue = named(design.queues, message.queue);
    const fault = faultIn(anomaly);
    const isForgotten = end.ending !== "failed";
    const where = end.step ? ` on ${lineOf(end.step)}` : "";
    const ends = isForgotten ? `ends${where} without an ack` : `fails${where} on every delivery`;
    const lane = queue?.orderedBy === undefined ? "" : ` with its ${queue.orderedBy}`;
    const blocks = hasLanes(queue) ? `, and holds up every later one${lane}` : "";
    return {
      operation,
      detail: [message.queue],
      severity: isForgotten && hasLanes(queue) ? "high" : "med",
      message: `${fault ? `If ${faultText(fault)}, ` : ""}${operation.name} ${ends}. Nothing limits the deliveries of ${message.queue}, so that message comes again for ever${blocks}.`,
      mentions: queue?.orderedBy === undefined ? [] : [queue.orderedBy],
      test: `Deliver this message to ${operation.name}, and assert that ${message.queue} is empty in the end.`,
      site: { operation, step: end.step },
    };
  },
};
