import { endsBehind } from "../../analysis/lifecycles/side-states.js";
import { listed } from "../../analysis/wording.js";
import { addTransitions } from "../editing/lifecycles.js";
import { lifecycleTechnique } from "./technique.js";

export const directTransition = lifecycleTechnique((machine, from) => {
  const ends = endsBehind(machine, from);
  if (ends.length === 0) return [];
  return [
    {
      title: `Allow ${from} -> ${listed(ends, "or")}`,
      tradeOff: `Whatever going back would have checked or caused must also happen on the way from ${from}.`,
      edit: addTransitions(
        machine,
        ends.map((to) => ({ from, to })),
      ),
    },
  ];
});
