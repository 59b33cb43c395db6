/** Where a consumer acknowledges. */

import { type Design, named, type Operation } from "../../model/design.js";
import { takesBatches } from "../../model/queues.js";
import { allSteps, replaceSteps, type Step, type Steps } from "../../model/steps.js";
import { negated } from "../../sql/compose.js";
import { variablesIn } from "../../sql/walk.js";

/** An `ack` at the end of the block, and before each way to leave it early that is no failure. */
function ackingEveryPath(block: Steps, ack: Step): Steps {
  const guarded = replaceSteps(block, (step): Steps | undefined => {
    const { span } = step;
    if (step.kind === "end") return step.ending === "failed" ? undefined : [{ ...ack, span }, step];
    if (step.kind !== "require") return undefined;
    const otherwise: Steps = [
      { ...ack, span },
      { kind: "end", ending: "rejected", span },
    ];
    // Any other condition may be NULL, which neither it nor its opposite would take.
    return variablesIn(step.condition).join() === "rows"
      ? [{ kind: "if", condition: negated(step.condition), body: otherwise, otherwise: [], span }]
      : [{ kind: "if", condition: step.condition, body: [], otherwise, span }];
  });
  return guarded.at(-1)?.kind === "end" ? guarded : [...guarded, { ...ack, span: block.at(-1)?.span ?? ack.span }];
}

function leavesEarly(steps: Steps): boolean {
  return allSteps(steps).some((step) => step.kind === "require" || (step.kind === "end" && step.ending !== "failed"));
}

/** Where it has early ends, it is left to the end of the handler to acknowledge. */
export function acknowledgingLast(operation: Operation): Operation {
  const ack: Step = { kind: "ack", span: operation.span };
  const bare = replaceSteps(operation.steps, ({ kind }) => (kind === "ack" ? [] : undefined));
  if (!takesBatches(operation)) return { ...operation, steps: leavesEarly(bare) ? bare : ackingEveryPath(bare, ack) };
  const steps = replaceSteps(bare, (step) =>
    step.kind === "forBatch" ? [{ ...step, body: ackingEveryPath(step.body, ack) }] : undefined,
  );
  return { ...operation, steps };
}

/** The block that handles one message. */
function handlerOf({ steps }: Operation): Steps {
  return allSteps(steps).find((step) => step.kind === "forBatch")?.body ?? steps;
}

function acksOnceAtTheEnd(operation: Operation): boolean {
  const acks = allSteps(operation.steps).filter(({ kind }) => kind === "ack");
  return acks.length === 1 && handlerOf(operation).at(-1) === acks[0] && !leavesEarly(operation.steps);
}

/** An edited consumer that acknowledged last still does, also where the edit gives it a new way out. */
export function withAcksKept(design: Design, edited: Operation): Operation {
  const original = named(design.operations, edited.name);
  const ack = allSteps(edited.steps).find(({ kind }) => kind === "ack");
  if (!original || !ack || !acksOnceAtTheEnd(original) || acksOnceAtTheEnd(edited)) return edited;
  if (takesBatches(edited)) return acknowledgingLast(edited);
  const bare = replaceSteps(edited.steps, ({ kind }) => (kind === "ack" ? [] : undefined));
  return { ...edited, steps: ackingEveryPath(bare, ack) };
}
