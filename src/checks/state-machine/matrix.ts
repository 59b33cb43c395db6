import { labelOf, type StateMachine } from "../../analysis/lifecycles/machine.js";
import { groupBy, unique } from "../../model/collections.js";
import type { Transition } from "../../model/entity.js";
import type { Matrix, MatrixCell } from "../../model/exhibit.js";

/** A cell is guarded only when no transition of the pair is free of a guard. */
function cellOf(transitions: readonly [Transition, ...Transition[]]): MatrixCell {
  const [{ from, to }] = transitions;
  const label = unique(transitions.map(labelOf).filter(Boolean)).join(", ");
  const status = transitions.every(({ guard }) => guard) ? "guarded" : "allowed";
  return label ? { from, to, status, label } : { from, to, status };
}

export function matrixOf(machine: StateMachine, flawed: readonly string[]): Matrix {
  const { entity, lifecycle, label, states, initial } = machine;
  const pairs = groupBy(lifecycle.transitions, ({ from, to }) => JSON.stringify([from, to]));
  const atFault = new Set(flawed);
  return {
    kind: "matrix",
    title: `Transitions of ${label}`,
    entity: entity.name,
    states,
    initial,
    terminal: lifecycle.terminal,
    flawed: states.filter((state) => atFault.has(state)),
    transitions: [...pairs.values()].map(cellOf),
  };
}
