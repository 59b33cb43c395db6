import { closedComponents, postOrder } from "../../analysis/graph.js";
import { reachedIn } from "../../analysis/lifecycles/machine.js";
import { listed } from "../../analysis/wording.js";
import { entryTransition } from "../../fixes/lifecycles/entry-transition.js";
import { removeState } from "../../fixes/lifecycles/remove-state.js";
import type { Guide, Rule } from "../rule.js";
import { inEachMachine } from "./machine-flaws.js";

const guide: Guide = {
  level: "med",
  what: "No path leads from an initial state to this one.",
  why: "Either a transition was forgotten, or code will be written for a state that no row ever has.",
  mend: "Add the way in, or remove the state.",
  example: `
 entities:
   rentals:
     lifecycle:
       initial: out
       terminal: [returned]
       transitions:
         - out -> returned
+        - {from: out, to: overdue, after: 14d}
         - overdue -> returned`,
};

/** States that only an unreachable one leads to share its cause. */
export const unreachableState: Rule = {
  id: "unreachable-state",
  check: "state-machine",
  guide,
  fixes: [entryTransition, removeState],
  find: inEachMachine((machine) => {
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
  }),
};
