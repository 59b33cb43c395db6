import { likelyStarts, type StateMachine } from "../../analysis/lifecycles/machine.js";
import { listed } from "../../analysis/wording.js";
import { editLifecycle } from "../../fixes/editing/lifecycles.js";
import type { Inquiry } from "../../fixes/flaw.js";
import { initialState } from "../../fixes/lifecycles/initial-state.js";
import type { Guide, Rule } from "../rule.js";
import { inEachMachine } from "./machine-flaws.js";

const guide: Guide = {
  level: "med",
  what: "Neither the lifecycle, nor the column's default, nor an insert says in which state a row starts.",
  why: "Each piece of code that creates a row chooses for itself, and no state can be checked for a way in.",
  mend: "Name the initial state, and make it the column's default.",
  example: `
 entities:
   quotes:
     lifecycle:
+      initial: offered
       terminal: [accepted, lapsed]
       transitions:
         - offered -> accepted
         - offered -> lapsed`,
};

function askForStart(machine: StateMachine): Inquiry {
  const initial = likelyStarts(machine);
  return {
    key: ["initial", machine.label],
    text: `In which state does a new row of ${machine.entity.name} start?`,
    why: "Without it, unreachable states cannot be found.",
    span: machine.lifecycle.span,
    options: [
      { key: "A", label: listed(initial, "or"), edit: editLifecycle(machine, { initial }) },
      { key: "B", label: "Another: I will mark it myself", tradeOff: "Until then no state is checked for a way in." },
    ],
    recommended: "A",
  };
}

export const missingInitialState: Rule = {
  id: "missing-initial-state",
  check: "state-machine",
  guide,
  fixes: [initialState],
  find: inEachMachine((machine) => {
    if (machine.initial.length > 0) return [];
    const { entity, lifecycle } = machine;
    return [
      {
        detail: [],
        span: lifecycle.span,
        severity: "med",
        message: `Nothing says which ${lifecycle.field} a new row of ${entity.name} has: no initial state, no default and no insert. Each piece of code that creates one will choose for itself.`,
        test: `Create a row of ${entity.name} without naming its ${lifecycle.field}, and assert the state that it starts in.`,
        question: askForStart(machine),
      },
    ];
  }),
};
