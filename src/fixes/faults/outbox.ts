import { deferrable, throughOutbox } from "../editing/outbox.js";
import type { Technique } from "../types.js";

export const outbox: Technique = {
  rules: ["dual-write", "partial-write", "stuck-state", "stale-cache", "invariant-violation"],
  propose({ rule, site }, design) {
    const operation = site.fault?.operation ?? site.operation;
    if (!operation || (rule !== "dual-write" && !site.fault)) return [];
    const effects = deferrable(design, operation);
    const edit = throughOutbox(design, operation, effects);
    const refusal = effects.some(({ kind }) => kind === "call")
      ? " A refusal no longer reaches the caller, so plan for it."
      : "";
    const tradeOff = `It happens a little later, and the relay may repeat it, so the receiver must be idempotent.${refusal}`;
    return edit ? [{ title: "Commit it as a row of an outbox, and let a relay send it", tradeOff, edit }] : [];
  },
};
