import { closedComponents, postOrder } from "../../analysis/graph.js";
import { reachedIn } from "../../analysis/lifecycles/machine.js";
import { listed } from "../../analysis/wording.js";
import { machineRule } from "./machine-flaws.js";

/** States that only an unreachable one leads to share its cause. */
export const unreachableState = machineRule("unreachable-state", (machine) => {
  const reached = reachedIn(machine);
  const unreached = machine.states.filter((state) => !reached.has(state));
  const implicit = new Set(machine.lifecycle.states.filter((state) => state.implicit).map((state) => state.name));
  const told = new Set(reached.keys());
  const sources = closedComponents(unreached, machine.predecessors);
  return sources
    .filter((source) => !source.every((state) => implicit.has(state)))
    .map((source) => {
      const [state = ""] = source;
      const behind = postOrder([state], machine.successors, told).reverse().slice(1);
      const rest = behind.length > 0 ? `, or ${listed(behind, "or")} after it` : "";
      return {
        detail: source.toSorted().slice(0, 1),
        span: machine.spanOf(state),
        severity: "med",
        message: `No path leads from ${listed(machine.initial, "or")} to ${state}, so no row of ${machine.entity.name} is ever ${state}${rest}.`,
        test: `Create a row and bring it to ${state} through declared transitions alone.`,
        site: { state },
      };
    });
});
