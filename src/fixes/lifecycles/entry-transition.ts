import { isForbidden, reachedIn, type StateMachine } from "../../analysis/lifecycles/machine.js";
import { addTransitions } from "../editing/lifecycles.js";
import { lifecycleTechnique } from "./technique.js";

/** A live state that leads where this one does; else the nearest one listed before it; else the start. */
function likelySource(machine: StateMachine, state: string): string | undefined {
  const reached = reachedIn(machine);
  const siblings = machine.successors(state).flatMap(machine.predecessors);
  const earlier = machine.states.slice(0, machine.states.indexOf(state)).reverse();
  return [...siblings, ...earlier, ...machine.initial].find(
    (from) => reached.has(from) && !machine.terminal.has(from) && !isForbidden(machine, from, state),
  );
}

export const entryTransition = lifecycleTechnique((machine, to) => {
  const from = likelySource(machine, to);
  if (from === undefined) return [];
  return [
    {
      title: `Add a way in: ${from} -> ${to}`,
      tradeOff: `${from} is a guess from the shape of the lifecycle: use the state that really comes before ${to}.`,
      edit: addTransitions(machine, [{ from, to }]),
    },
  ];
});
