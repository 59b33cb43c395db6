import { removeExits } from "../checks/state-machine/edits.js";
import { sourceStates } from "../checks/state-machine/unenforced-guard.js";
import { movesOf, spelledIn, textsOf } from "../checks/state-machine/uses.js";
import { assignedTo } from "../checks/statements.js";
import { editSteps, withCondition } from "../checks/step-edits.js";
import { binary, column, literal } from "../sql/build.js";
import { lifecycleTechnique } from "./lifecycle-technique.js";

/** Keeps a terminal state final, in the lifecycle and in the updates that could leave it. */
export const removeTransition = lifecycleTechnique(["resurrection"], (machine, state, _flaw, design) => {
  const { entity, lifecycle } = machine;
  const leaving = movesOf(design, entity, lifecycle.field).filter(
    (move) =>
      textsOf(assignedTo(move.statement, lifecycle.field)).some((to) =>
        machine.successors(state).includes(spelledIn(lifecycle, to)),
      ) &&
      (sourceStates(machine, move)?.includes(state) ?? true),
  );
  const isElsewhere = binary(column(lifecycle.field), "<>", literal(state));
  return [
    {
      title: `Keep ${state} final: remove the transitions out of it`,
      tradeOff: `Starting again takes a new row of ${entity.name}; a request on the old one gets 409.`,
      edit: {
        ...removeExits(machine, state),
        operations: editSteps(leaving, (step) => [withCondition(step, entity.name, () => isElsewhere)]),
      },
    },
  ];
});
