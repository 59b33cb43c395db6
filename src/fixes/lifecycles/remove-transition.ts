import { movesOf, sourceStates, spelledIn, statesRequiredBy, textsOf } from "../../analysis/lifecycles/uses.js";
import { assignedTo } from "../../analysis/statements.js";
import type { Expr } from "../../model/sql.js";
import { binary, column, literal } from "../../sql/build.js";
import { andAll, conjuncts } from "../../sql/walk.js";
import { removeExits } from "../editing/lifecycles.js";
import { editSteps, withStatements } from "../editing/steps.js";
import { lifecycleTechnique } from "./technique.js";

/** The condition with the state struck from its list of states, or else ruled out beside it. */
function excluding(where: Expr | undefined, field: string, state: string): Expr | undefined {
  const parts = conjuncts(where);
  const listing = parts.find((part) => statesRequiredBy(part, field)?.includes(state));
  if (listing?.kind !== "in" || listing.list.length < 2)
    return andAll([where, binary(column(field), "<>", literal(state))]);
  const list = listing.list.filter((item) => !textsOf(item).includes(state));
  return andAll(parts.map((part) => (part === listing ? { ...listing, list } : part)));
}

/** Keeps a terminal state final, in the lifecycle and in the updates that could leave it. */
export const removeTransition = lifecycleTechnique((machine, state, _flaw, design) => {
  const { entity, lifecycle } = machine;
  const leaving = movesOf(design, entity, lifecycle.field).filter(
    (move) =>
      textsOf(assignedTo(move.statement, lifecycle.field)).some((to) =>
        machine.successors(state).includes(spelledIn(lifecycle, to)),
      ) &&
      (sourceStates(lifecycle, move)?.includes(state) ?? true),
  );
  return [
    {
      title: `Keep ${state} final: remove the transitions out of it`,
      tradeOff: `Starting again takes a new row of ${entity.name}; a request on the old one gets 409.`,
      edit: {
        ...removeExits(machine, state),
        operations: editSteps(leaving, (step) => [
          withStatements(step, (each) =>
            each.kind === "update" && each.table === entity.name
              ? { ...each, where: excluding(each.where, lifecycle.field, state) }
              : each,
          ),
        ]),
      },
    },
  ];
});
