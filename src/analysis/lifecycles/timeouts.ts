/** The transitions that happen because time has passed, and the states that they leave out. */

import type { Design } from "../../model/design.js";
import type { Transition } from "../../model/entity.js";
import { isPeriodic } from "../resources.js";
import { assignedTo } from "../statements.js";
import { isForbidden, reachedIn, type StateMachine } from "./machine.js";
import { soundsInProgress, soundsTimed } from "./names.js";
import { movesOf, sourceStates, spelledIn, textsOf } from "./uses.js";

/** A state of work under way with no timeout, and the timeout of the state before it. */
export interface UntimedState {
  readonly state: string;
  readonly timeout: Transition;
  /** All the states that have that timeout. */
  readonly covered: readonly string[];
}

/** Whether a job takes rows from the one state to the other, and no request or message does. */
function isSwept(design: Design, { entity, lifecycle }: StateMachine, { from, to }: Transition): boolean {
  const makers = movesOf(design, entity, lifecycle.field).filter(
    (move) =>
      textsOf(assignedTo(move.statement, lifecycle.field)).some((state) => spelledIn(lifecycle, state) === to) &&
      sourceStates(lifecycle, move)?.includes(from),
  );
  return makers.length > 0 && makers.every(({ operation }) => isPeriodic(operation));
}

function timeoutsOf(design: Design, machine: StateMachine): Transition[] {
  const order = [...reachedIn(machine).keys()];
  const isTakenBack = ({ from, to }: Transition): boolean => order.indexOf(to) < order.indexOf(from);
  return machine.lifecycle.transitions.filter(
    (move) =>
      move.after !== undefined ||
      soundsTimed(`${move.to} ${move.event ?? ""}`) ||
      (isTakenBack(move) && isSwept(design, machine, move)),
  );
}

/**
 * A design that times out one state of a piece of work expects its worker to die, and the worker can die in the next
 * state too. A state that several of the covered ones lead to is a way out of the work, and no part of it.
 */
export function untimedStatesOf(design: Design, machine: StateMachine): UntimedState[] {
  const timeouts = timeoutsOf(design, machine);
  const sourcesOf = ({ to }: Transition): string[] => timeouts.filter((each) => each.to === to).map(({ from }) => from);
  const isUnderWay = (state: string): boolean => soundsInProgress(state) && !machine.terminal.has(state);
  return [...reachedIn(machine).keys()].flatMap((state) => {
    const [before, ...others] = machine.predecessors(state);
    const isSettled = timeouts.some(({ from, to }) => from === state || to === state);
    if (before === undefined || others.length > 0 || isSettled || machine.successors(state).length === 0) return [];
    const [timeout] = timeouts
      .filter(({ from, to }) => from === before && !isForbidden(machine, state, to))
      .sort((a, b) => sourcesOf(b).length - sourcesOf(a).length);
    return timeout && isUnderWay(state) && isUnderWay(before) ? { state, timeout, covered: sourcesOf(timeout) } : [];
  });
}
