import { postOrder } from "../../analysis/graph.js";
import { reachedIn } from "../../analysis/lifecycles/machine.js";
import { listed } from "../../analysis/wording.js";
import { editLifecycle } from "../editing/lifecycles.js";
import { lifecycleTechnique } from "./technique.js";

export const removeState = lifecycleTechnique((machine, state) => {
  const gone = new Set(postOrder([state], machine.successors, new Set(reachedIn(machine).keys())).reverse());
  const stays = (...names: string[]): boolean => !names.some((name) => gone.has(name));
  const { states, terminal, transitions, forbidden } = machine.lifecycle;
  const ends = terminal.filter((name) => stays(name));
  const moves = transitions.filter(({ from, to }) => stays(from, to));
  // Without its last end or its last move, a lifecycle would only pass for want of anything to judge.
  if (moves.length === 0 || (ends.length === 0 && terminal.length > 0)) return [];
  return [
    {
      title: `Remove ${listed([...gone])} from the lifecycle`,
      tradeOff: "Right only if it is left over from an earlier draft.",
      edit: editLifecycle(machine, {
        states: states.filter(({ name }) => stays(name)),
        terminal: ends,
        transitions: moves,
        forbidden: forbidden.filter(({ from, to }) => stays(from, to)),
      }),
    },
  ];
});
