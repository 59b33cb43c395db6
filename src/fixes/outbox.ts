import { stepsOf } from "../checks/statements.js";
import type { Design, Operation } from "../model/design.js";
import { contains, isEffect } from "./editing/flow.js";
import { type EffectStep, throughOutbox } from "./editing/outbox.js";
import type { Technique } from "./types.js";

/** The effects whose outcome the operation never looks at. */
function deferrable(design: Design, operation: Operation): EffectStep[] {
  const steps = stepsOf(operation);
  return steps
    .filter((step) => step.kind === "publish" || step.kind === "call")
    .filter((step) => isEffect(design, step) && (step.kind === "publish" || step.result === undefined))
    .filter((step) => !steps.some((outer) => outer.kind === "try" && contains(outer, step)));
}

export const outbox: Technique = {
  rules: ["dual-write", "partial-write", "stuck-state", "stale-cache", "invariant-violation"],
  propose({ rule, site }, design) {
    const operation = site.fault?.operation ?? site.operation;
    if (!operation || (rule !== "dual-write" && !site.fault)) return [];
    // Money is not moved behind the caller's back: a refusal has to reach them.
    const isPayment = (step: EffectStep): boolean =>
      step.kind === "call" &&
      design.externals.some(({ name, effect }) => name === step.external && effect === "payment");
    const edit = throughOutbox(
      design,
      operation,
      deferrable(design, operation).filter((step) => !isPayment(step)),
    );
    const tradeOff = "It happens a little later, and the relay may repeat it, so the receiver must be idempotent.";
    return edit ? [{ title: "Commit it as a row of an outbox, and let a relay send it", tradeOff, edit }] : [];
  },
};
