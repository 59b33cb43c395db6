import type { Design, Operation, Queue } from "../../model/design.js";
import { queueOf, takesBatches } from "../../model/queues.js";
import type { Span } from "../../model/source.js";
import { allSteps, type Step } from "../../model/steps.js";
import type { ColumnsOf } from "../../sql/output-names.js";
import { didYouMean } from "../suggest.js";
import type { Context } from "./context.js";
import { freeUses } from "./steps/parameters.js";

/** Steps and keys of queues that are each well formed, and make no sense together. */

type Fail = (span: Span, message: string, mend: string) => void;

/** A use of one message's field where a consumer has a whole batch in hand. */
export function fieldOutsideBatch(
  operation: Operation,
  columnsOf: ColumnsOf,
): { name: string; step: Step } | undefined {
  if (!takesBatches(operation)) return undefined;
  const inside = allSteps(operation.steps).flatMap((step) => (step.kind === "forBatch" ? allSteps(step.body) : []));
  // Without its trigger, `:message_id` is as free as any other field.
  return freeUses({ ...operation, trigger: { kind: "request" } }, columnsOf).find(({ step }) => !inside.includes(step));
}

function checkBatch(operation: Operation, { catalog }: Context, fail: Fail): void {
  const { name, span, trigger } = operation;
  const steps = allSteps(operation.steps);
  const loops = steps.filter(({ kind }) => kind === "forBatch");
  if (!takesBatches(operation)) {
    const mend = `Write \`trigger: {queue: ${trigger.kind === "queue" ? trigger.queue : "NAME"}, batch: true}\`.`;
    for (const loop of loops) fail(loop.span, `the operation ${name} is given no batch`, mend);
    return;
  }
  if (steps.some(({ kind }) => kind === "unread")) return;
  const inside = loops.flatMap((loop) => allSteps([loop]).slice(1));
  const stray = fieldOutsideBatch(operation, catalog.columnsOf);
  const nested = loops.find((loop) => inside.includes(loop));
  if (nested) fail(nested.span, "this loop over the batch is inside another", "Remove one of them.");
  if (loops.length === 0)
    fail(
      span,
      `the operation ${name} takes a batch and never goes through it`,
      "Put its steps under `for message in batch:`.",
    );
  else if (stray)
    fail(
      stray.step.span,
      `\`:${stray.name}\` is a field of one message, and here there is a whole batch`,
      "Move the step under `for message in batch:`.",
    );
}

function checkAcks(design: Design, operation: Operation, fail: Fail): void {
  const ack = allSteps(operation.steps).find(({ kind }) => kind === "ack");
  if (ack && !queueOf(design, operation))
    fail(
      ack.span,
      `the operation ${operation.name} has no message to acknowledge`,
      "Give it `trigger: {queue: NAME}`.",
    );
}

function checkKeys(queue: Queue, steps: readonly Step[], fail: Fail): void {
  const { name, span, deadLetter, maxDeliveries, uniqueBy, uniqueUntil } = queue;
  if (deadLetter !== undefined && maxDeliveries === undefined)
    fail(span, `nothing says when a message of ${name} moves to ${deadLetter}`, "Add `max_deliveries: 5`, say.");
  if (deadLetter === name) fail(span, `the queue ${name} is its own dead-letter queue`, "Name another queue.");
  if (uniqueUntil && uniqueBy === undefined)
    fail(span, `nothing says what makes two messages of ${name} the same`, "Add `unique_by: FIELD`.");
  const sent = steps.flatMap((step) => (step.kind === "publish" && step.queue === name ? [step.fields] : []));
  const fields = sent.flat().map((field) => field.name);
  for (const step of sent.length > 0 ? steps : []) {
    const named = step.kind === "cancel" && step.queue === name ? step.fields.map((field) => field.name) : [];
    for (const stray of named.filter((each) => !fields.includes(each)))
      fail(
        step.span,
        `no message of ${name} has the field \`${stray}\``,
        didYouMean(stray, fields) ?? "Publish it too.",
      );
  }
  if (uniqueBy !== undefined && sent.length > 0 && ![...fields, "message_id"].includes(uniqueBy))
    fail(
      span,
      `no message of ${name} has the field \`${uniqueBy}\``,
      didYouMean(uniqueBy, fields) ?? `Publish it, as in \`publish ${name}(${uniqueBy} = ...)\`.`,
    );
}

export function checkQueues(design: Design, context: Context): void {
  const fail: Fail = (span, message, mend) => context.remarks.report({ span, message, mend });
  const steps = design.operations.flatMap((operation) => allSteps(operation.steps));
  for (const queue of design.queues) checkKeys(queue, steps, fail);
  for (const operation of design.operations) {
    checkAcks(design, operation, fail);
    checkBatch(operation, context, fail);
  }
}
