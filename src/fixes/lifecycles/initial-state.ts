import { likelyStarts } from "../../analysis/lifecycles/machine.js";
import { listed } from "../../analysis/wording.js";
import { editLifecycle } from "../editing/lifecycles.js";
import { lifecycleTechnique } from "./technique.js";

export const initialState = lifecycleTechnique((machine) => {
  const initial = likelyStarts(machine);
  return [
    {
      title: `Start new rows in ${listed(initial, "or")}`,
      tradeOff: "A guess from the order of the transitions. Make it the column's default too.",
      edit: editLifecycle(machine, { initial }),
    },
  ];
});
