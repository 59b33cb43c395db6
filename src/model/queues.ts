import { memoised } from "./collections.js";
import { type Design, named, type Operation, type Queue } from "./design.js";
import { allSteps, type Step } from "./steps.js";

/** The queue that an operation consumes. */
export function queueOf({ queues }: Pick<Design, "queues">, { trigger }: Operation): Queue | undefined {
  return trigger.kind === "queue" ? named(queues, trigger.queue) : undefined;
}

/** The queue that has given up the messages which an operation gets. */
export function givenUpBy({ queues }: Pick<Design, "queues">, { trigger }: Operation): Queue | undefined {
  return trigger.kind === "queue" ? queues.find(({ deadLetter }) => deadLetter === trigger.queue) : undefined;
}

export function takesBatches({ trigger }: Pick<Operation, "trigger">): boolean {
  return trigger.kind === "queue" && trigger.batch === true;
}

/** With an `ack` step, ending acknowledges nothing. */
export const acksByStep = memoised(({ steps }: Operation): boolean =>
  allSteps(steps).some(({ kind }) => kind === "ack"),
);

/** Whether one message waits for another. */
export function hasLanes(queue: Queue | undefined): boolean {
  return queue !== undefined && (queue.ordered || queue.orderedBy !== undefined);
}

/** Whether a running job keeps a publish with its key out. */
export function isUniqueWhileRunning(queue: Queue | undefined): boolean {
  return queue?.uniqueBy !== undefined && queue.uniqueUntil !== "started";
}

export function isDelayed(step: Step): boolean {
  return step.kind === "publish" && (step.delay !== undefined || step.at !== undefined);
}

/** The consumers that some step sends a delayed message. */
export const timersOf = memoised(({ operations }: Pick<Design, "operations">): readonly Operation[] => {
  const delayed = operations.flatMap(({ steps }) => allSteps(steps)).filter(isDelayed);
  const queues = new Set(delayed.flatMap((step) => (step.kind === "publish" ? step.queue : [])));
  return operations.filter(({ trigger }) => trigger.kind === "queue" && queues.has(trigger.queue));
});
