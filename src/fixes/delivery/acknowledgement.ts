import type { Design, Operation } from "../../model/design.js";
import { applyEdit } from "../../model/edit.js";
import { acksByStep, queueOf, takesBatches } from "../../model/queues.js";
import { allSteps, mapBlocks, replaceSteps, type Step, type Steps } from "../../model/steps.js";
import { uncapitalised } from "../../model/wording.js";
import { acknowledgingLast } from "../editing/acks.js";
import { changed } from "../editing/flow.js";
import { interruptedOf } from "../flaw.js";
import { joinEdits, offer, type Proposal, type Technique } from "../technique.js";
import { attemptKey } from "./idempotency-key.js";
import { inbox } from "./inbox.js";

const COMES_AGAIN = "After a crash the message comes again, so the work must be safe to repeat.";

/** The proposal as it is, and then with each way to make the repeat that it brings harmless. */
function withRepeatsMadeSafe(flaw: Parameters<Technique>[0], design: Design, proposal: Proposal): Proposal[] {
  const [operation] = "edit" in proposal ? (proposal.edit.operations ?? []) : [];
  if (!("edit" in proposal) || !operation) return [proposal];
  const edited = applyEdit(design, proposal.edit);
  const safe = [attemptKey, inbox].flatMap((technique) => technique({ ...flaw, site: { operation } }, edited));
  const both = safe.flatMap((second) => {
    if (!("edit" in second)) return [];
    const edit = joinEdits(proposal.edit, second.edit);
    const title = `${proposal.title}, and ${uncapitalised(second.title)}`;
    const operations = edit.operations?.map((each) => (acksByStep(operation) ? acknowledgingLast(each) : each));
    return { title, tradeOff: second.tradeOff, edit: { ...second.edit, ...edit, operations } };
  });
  return [proposal, ...both];
}

export const acknowledgeLast: Technique = (flaw, design) => {
  const operation = interruptedOf(flaw.site);
  if (!operation || !acksByStep(operation)) return [];
  const last = acknowledgingLast(operation);
  const title = acksByStep(last) ? "Acknowledge last" : "Acknowledge only once the handler has returned";
  const order = ({ steps }: Operation): string =>
    allSteps(steps)
      .map(({ kind }) => kind)
      .join();
  const proposals = offer(title, COMES_AGAIN, order(last) === order(operation) ? [] : [last]);
  return proposals.flatMap((proposal) => withRepeatsMadeSafe(flaw, design, proposal));
};

/** A handler that lets the consumer go on lets the next acknowledgement pass the record, or the next record overtake it. */
export const stopAtFailure: Technique = (flaw, design) => {
  const operation = interruptedOf(flaw.site);
  if (!operation || !(takesBatches(operation) || queueOf(design, operation)?.commits === "offset")) return [];
  const stopping = (step: Step): Steps | undefined => {
    if (
      step.kind !== "try" ||
      step.handlers.every(({ body, refusedOnly }) => refusedOnly || body.at(-1)?.kind === "end")
    )
      return undefined;
    const handlers = step.handlers.map((handler) => {
      if (handler.refusedOnly || handler.body.at(-1)?.kind === "end") return handler;
      const kept = handler.body.filter(({ kind }) => kind !== "pass" && kind !== "ack");
      const span = handler.body.at(-1)?.span ?? step.span;
      return { ...handler, body: [...kept, { kind: "end", ending: "failed", span } as const] };
    });
    return [{ ...step, handlers }];
  };
  return offer(
    "Stop at a failed message, so that it comes again before the next",
    "One that always fails holds up those behind it: give the queue max_deliveries and a dead_letter.",
    changed([operation], ({ steps }) => replaceSteps(steps, stopping)),
  ).flatMap((proposal) => withRepeatsMadeSafe(flaw, design, proposal));
};

/** The block with each early end turned into a branch around its remaining steps. */
function goingOn(block: Steps): Steps {
  const isExit = (step: Step | undefined): boolean => step?.kind === "end" && step.ending !== "failed";
  const at = block.findIndex(
    (step) =>
      step.kind === "require" || (step.kind === "if" && step.otherwise.length === 0 && isExit(step.body.at(-1))),
  );
  const step = block[at];
  const rest = goingOnFrom(block, at);
  if (step?.kind === "require")
    return [
      ...block.slice(0, at),
      { kind: "if", condition: step.condition, body: rest, otherwise: [], span: step.span },
    ];
  return step?.kind === "if"
    ? [...block.slice(0, at), { ...step, body: step.body.slice(0, -1), otherwise: rest }]
    : block;
}

function goingOnFrom(block: Steps, at: number): Steps {
  return at < 0 ? [] : goingOn(block.slice(at + 1));
}

/** To end at one message ends the whole batch. */
export const nextMessage: Technique = ({ site: { operation } }) => {
  const skipping = (step: Step): Steps | undefined => {
    if (step.kind !== "forBatch" || allSteps(step.body).some(({ kind }) => kind === "begin")) return undefined;
    const next = mapBlocks(step, goingOn);
    return next === step ? undefined : [next];
  };
  return offer(
    "Skip only that message, and go on with the batch",
    "None, as long as the skipped message needs nothing more.",
    changed(operation ? [operation] : [], ({ steps }) => replaceSteps(steps, skipping)),
  );
};
