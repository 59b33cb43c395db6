import { rivalsAmong } from "../../analysis/lifecycles/competing-transitions.js";
import type { Edit } from "../../model/edit.js";
import type { Transition } from "../../model/entity.js";
import { editLifecycle } from "../editing/lifecycles.js";
import { lifecycleTechnique } from "./technique.js";

/** Tells transitions apart that fire together: by their events, or by guards. */
export const distinctEvents = lifecycleTechnique((machine, state, { site }) => {
  const rivals = rivalsAmong(machine.outgoing(state)).find(([first]) => first === site.transition) ?? [];
  const changed = new Set<Transition>(rivals);
  const changing = (change: (rival: Transition) => Partial<Transition>): Edit =>
    editLifecycle(machine, {
      transitions: machine.lifecycle.transitions.map((move) =>
        changed.has(move) ? { ...move, ...change(move) } : move,
      ),
    });
  const byEvent = {
    title: "Give each outcome an event of its own",
    tradeOff: "Whoever sends the event has to know the outcome.",
    edit: changing(({ event, to }) => ({ event: `${event} as ${to}` })),
  };
  const byGuard = {
    title: "Choose between them with guards",
    tradeOff: "Put the real conditions in, and make sure that exactly one holds.",
    edit: changing(({ guard, to }) => ({ guard: `${guard ? `${guard} and ` : ""}the outcome is ${to}` })),
  };
  return site.transition?.event ? [byEvent, byGuard] : [byGuard];
});
