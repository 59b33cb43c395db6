import { flowOf } from "../../../analysis/dataflow/flow.js";
import type { Event } from "../../../simulate/events.js";
import type { AnomalyDetail } from "../../observed/anomaly.js";
import type { Trail } from "../../observed/trail.js";
import type { Write } from "../../observed/writes.js";
import { historyOf } from "../../observed/writes.js";
import type { Lab } from "../../prepared-design.js";
import { canBeShared } from "../../start/pairs/client-keys.js";

/** The rows that were there and that the call's request goes on to change, in the same pass of any loop. */
function writesAfter({ events, writes }: ReturnType<typeof historyOf>, call: Event): Write[] {
  const at = events.indexOf(call);
  const next = events.findIndex((event, index) => index > at && event.by === call.by && event.kind === "pass");
  const isInLoop = events.some((event) => event.by === call.by && event.kind === "pass");
  return writes.filter(
    (write) =>
      write.by === call.by &&
      write.kind === "row" &&
      write.before &&
      (!isInLoop || (write.at > at && (next < 0 || write.at < next))),
  );
}

/** In a run with no fault: two calls were each about a row of their own, and the second was taken for a repeat. */
export function sharedKeyIn(lab: Lab, trail: Trail): AnomalyDetail | undefined {
  if (trail.world.effects.length === 0) return undefined;
  const history = historyOf(trail);
  const calls = history.events.filter((event) => event.kind === "call");
  for (const call of calls.filter(({ result }) => result === "repeat")) {
    const { by, step, effect } = call;
    const original = calls.find(
      (other) => other.result === "effect" && other.step === step && other.effect.key === effect.key,
    );
    const key = by && step && flowOf(by.program.operation, lab.design).callKeys.get(step);
    if (!key || !original || key.traits.includes("opaque") || !key.slots.every((slot) => canBeShared(lab, slot)))
      continue;
    const earlier = writesAfter(history, original);
    const isOwnRow = ({ id, step: at }: Write): boolean => {
      const alike = earlier.filter((other) => other.step === at);
      return alike.length > 0 && alike.every((other) => other.id !== id);
    };
    const write = writesAfter(history, call).findLast(isOwnRow);
    if (write) return { kind: "shared key", call, write };
  }
  return undefined;
}
