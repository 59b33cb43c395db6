import { interruptedOf, racersOf } from "../../analysis/flaw.js";
import { queuesPublishedBy } from "../../analysis/resources.js";
import { type Design, named, type Operation, type Queue } from "../../model/design.js";
import { hasLanes, queueOf } from "../../model/queues.js";
import { freshName } from "../editing/declarations.js";
import type { Proposal, Technique } from "../technique.js";

const DELIVERIES = 5;

function uniqueQueuesOf(design: Design, operations: readonly Operation[]): Queue[] {
  const names = operations.flatMap((each) => [queueOf(design, each)?.name ?? [], queuesPublishedBy(each)].flat());
  return design.queues.filter(({ name, uniqueBy }) => uniqueBy !== undefined && names.includes(name));
}

/** A job that has started may have read the old data, so it must keep no later one out. */
export const uniqueUntilStarted: Technique = ({ site }, design) =>
  uniqueQueuesOf(design, racersOf(site))
    .filter(({ uniqueUntil }) => uniqueUntil === "finished")
    .map((queue): Proposal => {
      const order = hasLanes(queue) ? {} : { orderedBy: queue.uniqueBy };
      const inTurn = hasLanes(queue) ? "" : `, and run those of one ${queue.uniqueBy} in turn`;
      return {
        title: `Drop a publish to ${queue.name} only while its twin has not started${inTurn}`,
        tradeOff:
          "The job may run twice in a row. This is keepLastIfActive in BullMQ, and unique_until: :start in Sidekiq.",
        edit: { queues: [{ ...queue, uniqueUntil: "started", ...order }] },
      };
    });

/** Messages that say different things are no duplicates. */
export const keepEveryMessage: Technique = ({ site: { step } }, design) => {
  const queue = step?.kind === "publish" ? named(design.queues, step.queue) : undefined;
  if (queue?.uniqueBy === undefined) return [];
  const { uniqueBy, uniqueUntil: _, ...plain } = queue;
  return [
    {
      title: `Keep every message of ${queue.name}${hasLanes(queue) ? "" : `, in order for each ${uniqueBy}`}`,
      tradeOff: "Every publish is a job. To keep the key, send only that and let the job read the rest.",
      edit: { queues: [hasLanes(queue) ? plain : { ...plain, orderedBy: uniqueBy }] },
    },
  ];
};

export const deadLetterQueue: Technique = ({ site }, design) => {
  const operation = interruptedOf(site);
  const queue = operation && queueOf(design, operation);
  if (!queue || queue.deadLetter !== undefined || queue.delivery === "at-most-once") return [];
  const deadLetter = freshName(`${queue.name}_dead`, design.queues);
  const letters: Queue = {
    name: deadLetter,
    span: queue.span,
    inferred: false,
    delivery: "at-least-once",
    ordered: false,
  };
  const maxDeliveries = Math.max(queue.maxDeliveries ?? 0, queue.maxDeliveries === undefined ? DELIVERIES : 1);
  return [
    {
      title: `Move a message that keeps failing to ${deadLetter}`,
      tradeOff: `Somebody has to watch ${deadLetter}, and to send its messages back once the cause is mended.`,
      edit: { queues: [{ ...queue, inferred: false, maxDeliveries, deadLetter }, letters] },
    },
  ];
};
