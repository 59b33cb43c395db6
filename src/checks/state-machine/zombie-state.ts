import { closedComponents } from "../../analysis/graph.js";
import { reachedIn, type StateMachine } from "../../analysis/lifecycles/machine.js";
import { soundsFinal } from "../../analysis/lifecycles/names.js";
import { pathTo } from "../../analysis/lifecycles/reach.js";
import { arrowed, listed } from "../../analysis/wording.js";
import { addExit, editLifecycle, exitFor } from "../../fixes/editing/lifecycles.js";
import type { Inquiry } from "../../fixes/flaw.js";
import { exitTransition } from "../../fixes/lifecycles/exit-transition.js";
import type { Guide, Rule } from "../rule.js";
import { inEachMachine, type MachineFlaw } from "./machine-flaws.js";

const guide: Guide = {
  level: "high",
  what: "A row can reach a state that is not terminal and has no path to one: a dead end or a closed loop.",
  why: "Such rows never finish. They hold on to stock, money or attention until somebody edits the database.",
  mend: "Add a timeout or an administrator's exit. If the state is an end, list it under `terminal`.",
  example: `
 entities:
   parcels:
     lifecycle:
       initial: in_transit
       terminal: [delivered, returned]
       transitions:
         - in_transit -> delivered
         - in_transit -> returned
         - in_transit -> at_customs
+        - at_customs -> delivered
+        - {from: at_customs, to: returned, after: 30d}`,
};

function askAboutDeadEnd(machine: StateMachine, state: string): Inquiry {
  const exit = exitFor(machine, state);
  const terminal = [...machine.lifecycle.terminal, state];
  return {
    key: ["dead-end", machine.label, state],
    text: `Is ${state} meant to be an end of ${machine.label}?`,
    why: "If not, rows that reach it are stuck for good.",
    span: machine.spanOf(state),
    options: [
      { key: "A", label: `No: add ${state} -> ${exit}`, edit: addExit(machine, { from: state, to: exit }) },
      {
        key: "B",
        label: `Yes: make ${state} terminal`,
        tradeOff: "No row ever leaves it.",
        edit: editLifecycle(machine, { terminal }),
      },
    ],
    recommended: soundsFinal(state) ? "B" : "A",
  };
}

/** `trap` is a dead end or a closed loop, beginning with the state by which a row first enters it. */
function flawOf(machine: StateMachine, trap: readonly string[]): MachineFlaw {
  const [entry = ""] = trap;
  const path = pathTo(entry, reachedIn(machine));
  const way = path.length > 1 ? ` (${arrowed(path)})` : "";
  const ends = listed(machine.lifecycle.terminal, "or");
  const isLoop = trap.length > 1;
  const fate = isLoop ? `can only circle among ${listed(trap)}` : "has no way out";
  return {
    detail: trap.toSorted().slice(0, 1),
    span: machine.spanOf(entry),
    severity: "high",
    message: `A row of ${machine.entity.name} that reaches ${entry}${way} ${fate}, so it never becomes ${ends}.`,
    test: `Bring a row to ${entry}, then assert that some sequence of events makes it ${ends}.`,
    site: { state: entry },
    question: isLoop ? undefined : askAboutDeadEnd(machine, entry),
  };
}

/** States that only lead into a trap share its cause, so each trap is one finding. */
export const zombieState: Rule = {
  id: "zombie-state",
  check: "state-machine",
  guide,
  fixes: [exitTransition],
  find: inEachMachine((machine) => {
    if (machine.terminal.size === 0) return [];
    const doomed = [...reachedIn(machine).keys()].filter((state) => !machine.finishing.has(state));
    const traps = closedComponents(doomed, machine.successors);
    // A start that the lifecycle does not know is an implicit state.
    const known = new Set(machine.states);
    return traps.filter((trap) => trap.every((state) => known.has(state))).map((trap) => flawOf(machine, trap));
  }),
};
