import type { Operation } from "../../model/design.js";
import { allSteps, type Handler, replaceSteps, type Step, type Steps } from "../../model/steps.js";
import { writesRows } from "../../sql/writes.js";
import { changed } from "../editing/flow.js";
import { offer, type Technique } from "../technique.js";

function eachTry({ steps }: Operation, change: (step: Extract<Step, { kind: "try" }>) => Steps | undefined): Steps {
  return replaceSteps(steps, (step) => (step.kind === "try" ? change(step) : undefined));
}

/** A handler that neither records nor undoes anything, and lets the operation go on. */
function swallows({ body, refusedOnly }: Handler): boolean {
  return !refusedOnly && allSteps(body).every(({ kind }) => kind === "pass" || kind === "let");
}

/** A timeout is not a no: the call may have taken effect. */
export const catchRefused: Technique = ({ site: { operation } }) => {
  const operations = changed(operation ? [operation] : [], (each) =>
    eachTry(each, (step) => {
      const [handler, second] = step.handlers;
      const calls = allSteps(step.body).some(({ kind }) => kind === "call");
      if (!calls || !handler || second || handler.refusedOnly) return undefined;
      return allSteps(handler.body).some((inner) => writesRows(inner) || inner.kind === "end")
        ? [{ ...step, handlers: [{ ...handler, refusedOnly: true }] }]
        : undefined;
    }),
  );
  const tradeOff =
    "After a timeout the request fails with its outcome open, and a retry under the same key must finish it.";
  return offer("Treat only a definite no as a failure", tradeOff, operations);
};

export const letItFail: Technique = ({ site: { operation } }) => {
  const operations = changed(operation ? [operation] : [], (each) =>
    eachTry(each, (step) => (step.handlers.every(swallows) ? step.body : undefined)),
  );
  const tradeOff = "The whole run is tried again, so what it had already done may be repeated.";
  return offer("Let the failure end the run, so that it is tried again", tradeOff, operations);
};
