import { unique } from "../../model/collections.js";
import { postOrder } from "../graph.js";
import { isForbidden, likelyStarts, type StateMachine } from "./machine.js";
import { soundsLikeAnotherTry, soundsPaused } from "./names.js";

/** The states that a side state goes back to; none when `state` is a step forward rather than a detour. */
export function homesOf(machine: StateMachine, state: string): string[] {
  const reached = machine.reachedFrom(machine.initial.length > 0 ? machine.initial : likelyStarts(machine));
  const isEntered = reached.get(state) !== undefined;
  if (!isEntered || machine.terminal.has(state) || soundsLikeAnotherTry(state)) return [];
  const sources = new Set(machine.predecessors(state));
  const homes = machine.successors(state).filter((next) => !machine.terminal.has(next));
  if (!homes.every((home) => sources.has(home) && reached.get(home) !== state)) return [];
  const isOnlyWayToAnEnd = machine
    .successors(state)
    .some((next) => machine.terminal.has(next) && machine.predecessors(next).length === 1);
  return isOnlyWayToAnEnd && !soundsPaused(state) ? [] : homes;
}

/** The ends that a side state reaches only by going back: those next to its homes, or else any, for a pause. */
export function endsBehind(machine: StateMachine, state: string): string[] {
  const homes = homesOf(machine, state);
  const direct = new Set(machine.successors(state));
  const lacking = (states: readonly string[]): string[] =>
    unique(states).filter((end) => machine.terminal.has(end) && !direct.has(end));
  const near = lacking(homes.flatMap(machine.successors));
  const ends = near.length > 0 || !soundsPaused(state) ? near : lacking(postOrder(homes, machine.successors));
  return ends.filter((end) => !isForbidden(machine, state, end));
}
