import { isEffect } from "../../analysis/steps.js";
import type { Design, Operation } from "../../model/design.js";
import { allSteps, type Step, type Steps } from "../../model/steps.js";
import { naturalKey } from "../delivery/idempotency-key.js";
import * as flow from "../editing/flow.js";
import { interruptedOf } from "../flaw.js";
import type { Technique } from "../technique.js";

/** An update or delete that only says "done": nothing waits for its result. */
function isMark(steps: Steps, step: Step): boolean {
  const isWrite = flow.isSql(step, "update") || flow.isSql(step, "delete");
  return isWrite && step.statement.returning.length === 0 && !flow.usesRows(flow.stepsAfter(steps, step)[0]);
}

function markingAfter(design: Design, { steps }: Operation): Steps | undefined {
  const [pair] = allSteps(steps)
    .filter((step) => isMark(steps, step))
    .flatMap((mark) => {
      const rest = flow.stepsAfter(steps, mark);
      const effect = rest.findLast((step) => isEffect(design, step));
      const between = effect ? rest.slice(0, rest.indexOf(effect)) : [];
      return effect && between.every((step) => isEffect(design, step)) ? [{ mark, effect }] : [];
    });
  return pair && flow.replacing(flow.replacing(steps, pair.mark), pair.effect, pair.effect, pair.mark);
}

/** A poll's rows are its outbox already: its next run sends whatever is not yet marked. */
export const sendFirst: Technique = (flaw, design) => {
  const { site } = flaw;
  const operation = interruptedOf(site);
  const steps = operation?.trigger.kind === "poll" ? markingAfter(design, operation) : undefined;
  if (!operation || !steps) return [];
  const reordered = { ...operation, steps };
  const keyed = naturalKey({ ...flaw, site: { operation: reordered } }, design).map((each) => ({
    ...each,
    title: "Send first, under a key, and mark the row afterwards",
  }));
  const tradeOff = "A crash between the two sends it again, so the receiver must be idempotent.";
  return [...keyed, { title: "Send first, and mark the row afterwards", tradeOff, edit: { operations: [reordered] } }];
};
