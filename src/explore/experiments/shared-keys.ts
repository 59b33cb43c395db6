import { named } from "../../model/design.js";
import type { EventOf } from "../../simulate/events.js";
import { flowOf } from "../flow.js";
import type { Lab } from "../lab.js";
import type { Write } from "../outcome/writes.js";
import { historyOf } from "../outcome/writes.js";
import type { Trail } from "../search/search.js";
import { partsOf, type Slot } from "../slots.js";
import type { Observation } from "./anomaly.js";

/** A token that a caller or a row brings along is taken to be new each time. A reference or a number is shared. */
function canBeShared({ usage, design }: Lab, slot: Slot): boolean {
  const { slots, kind } = usage.domainOf(slot);
  const columns = slots.filter((other) => partsOf(other).kind === "column");
  const refers = (column: Slot): boolean =>
    named(design.entities, partsOf(column).owner)?.references.some((each) =>
      each.columns.includes(partsOf(column).name),
    ) === true;
  const isMadeUp = columns.some((column) => usage.writesTo(column).some(({ term }) => term.traits.includes("opaque")));
  return columns.some(refers) || (columns.length > 0 && kind === "integer" && !isMadeUp);
}

/** In two requests that took turns: each was about a row of its own, and the second one's call was taken for a repeat. */
export function sharedKeyIn(lab: Lab, trail: Trail): Observation | undefined {
  const { events, writes } = historyOf(trail);
  const calls = events.filter(
    (event): event is EventOf<"call"> => event.kind === "call" && event.by?.seat !== undefined,
  );
  for (const call of calls.filter(({ result }) => result === "repeat")) {
    const { by, step, effect } = call;
    const original = calls.find(
      (other) => other.result === "effect" && other.step === step && other.effect.key === effect.key,
    );
    const key = by && step && flowOf(by.program.operation, lab.design).callKeys.get(step);
    if (!key || !original || original.by?.seat === by?.seat) continue;
    if (key.traits.includes("opaque") || !key.slots.every((slot) => canBeShared(lab, slot))) continue;
    const [earlier, own] = [original, call].map((each) =>
      writes.filter((write) => write.by === each.by && write.before && write.kind === "row"),
    );
    const isOwnRow = ({ id, step: at }: Write): boolean => {
      const alike = earlier?.filter((other) => other.step === at) ?? [];
      return alike.length > 0 && alike.every((other) => other.id !== id);
    };
    const write = own?.findLast(isOwnRow);
    if (write) return { kind: "shared key", call, write };
  }
  return undefined;
}
