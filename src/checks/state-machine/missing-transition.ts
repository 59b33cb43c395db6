import { unique } from "../../model/collections.js";
import { postOrder } from "../graph.js";
import type { Inquiry } from "../types.js";
import { listed } from "../wording.js";
import { addTransitions, editLifecycle, extended, isForbidden } from "./edits.js";
import { type Machine, machineRule, reachedIn } from "./machine.js";
import { likelyStarts } from "./missing-initial-state.js";
import { soundsAbandoned, soundsLikeAnotherTry, soundsPaused } from "./names.js";

/** The states that a side state goes back to; none when `state` is a step forward rather than a detour. */
function homesOf(machine: Machine, state: string): string[] {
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
export function endsBehind(machine: Machine, state: string): string[] {
  const homes = homesOf(machine, state);
  const direct = new Set(machine.successors(state));
  const lacking = (states: readonly string[]): string[] =>
    unique(states).filter((end) => machine.terminal.has(end) && !direct.has(end));
  const near = lacking(homes.flatMap(machine.successors));
  const ends = near.length > 0 || !soundsPaused(state) ? near : lacking(postOrder(homes, machine.successors));
  return ends.filter((end) => !isForbidden(machine, state, end));
}

function askWhetherIntended(machine: Machine, from: string, ends: readonly string[]): Inquiry {
  const { forbidden } = machine.lifecycle;
  const pairs = ends.map((to) => ({ from, to }));
  const givingUp = pairs.filter(({ to }) => soundsAbandoned(to));
  const split = {
    key: "C",
    label: `Only ${listed(givingUp.map(({ to }) => to))}: allow that, forbid the rest`,
    edit: editLifecycle(machine, {
      transitions: extended(machine, givingUp),
      forbidden: [...forbidden, ...pairs.filter((pair) => !givingUp.includes(pair))],
    }),
  };
  const isMixed = givingUp.length > 0 && givingUp.length < pairs.length;
  const simpleAdvice = givingUp.length > 0 ? "A" : "B";
  return {
    key: ["direct-exit", machine.label, from],
    text: `May a row of ${machine.entity.name} go from ${from} straight to ${listed(ends, "or")}?`,
    span: machine.spanOf(from),
    options: [
      { key: "A", label: "Yes: add the transition", edit: addTransitions(machine, pairs) },
      {
        key: "B",
        label: "No, it must go back first: record that as forbidden",
        edit: editLifecycle(machine, { forbidden: [...forbidden, ...pairs] }),
      },
      ...(isMixed ? [split] : []),
    ],
    recommended: isMixed ? "C" : simpleAdvice,
  };
}

export const missingTransition = machineRule("missing-transition", (machine) =>
  [...reachedIn(machine).keys()].flatMap((state) => {
    const ends = endsBehind(machine, state);
    if (ends.length === 0) return [];
    const targets = listed(ends, "or");
    return {
      detail: [state],
      span: machine.spanOf(state),
      severity: "med",
      message: `A row of ${machine.entity.name} in ${state} can become ${targets} only by going back through ${listed(homesOf(machine, state), "or")}.`,
      test: `Bring a row to ${state}, try to make it ${targets}, and assert the answer that you decide on.`,
      site: { state },
      question: askWhetherIntended(machine, state, ends),
    };
  }),
);
