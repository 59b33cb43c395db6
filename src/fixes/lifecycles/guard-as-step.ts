import { conditionFor } from "../../analysis/lifecycles/guards.js";
import { guardInvariant, guardUpdate } from "../editing/guards.js";
import { lifecycleTechnique } from "./technique.js";

export const guardAsStep = lifecycleTechnique(({ entity, lifecycle }, _state, flaw, design) => {
  const { transition, operation, step } = flaw.site;
  if (!transition?.guard || !operation || !step) return [];
  const condition = conditionFor(design, entity, transition.guard);
  const edit = guardUpdate(entity, { operation, step }, condition);
  const invariants = guardInvariant(entity, lifecycle, transition, condition);
  const newFact = condition.added ? ` Whatever establishes the fact has to set ${condition.added.name}.` : "";
  const tradeOff = `A request that comes too early gets 409.${newFact}`;
  return [
    ...(invariants
      ? [
          {
            title: "Test the guard in the update, and state it as an invariant",
            tradeOff,
            edit: { ...edit, invariants },
          },
        ]
      : []),
    { title: "Test the guard in the update", tradeOff, edit },
  ];
});
