import { deferrable, throughOutbox } from "../editing/outbox.js";
import { interruptedOf } from "../flaw.js";
import { type Technique, when } from "../technique.js";

export const outbox: Technique = ({ site }, design) => {
  const operation = interruptedOf(site);
  if (!operation) return [];
  const effects = deferrable(design, operation);
  const edit = throughOutbox(design, operation, effects);
  const refusal = effects.some(({ kind }) => kind === "call")
    ? " A refusal no longer reaches the caller: set such a row aside, or it holds up the rest."
    : "";
  const tradeOff = `It happens a little later, and the relay may repeat it, so the receiver must be idempotent.${refusal}`;
  return edit ? [{ title: "Commit it as a row of an outbox, and let a relay send it", tradeOff, edit }] : [];
};

/** For a rule whose other flaws have nothing to do with a lost effect. */
export const outboxForFault: Technique = when(({ site }) => site.fault !== undefined, outbox);
