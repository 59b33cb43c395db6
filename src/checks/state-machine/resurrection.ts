import type { StateMachine } from "../../analysis/lifecycles/machine.js";
import { listed } from "../../analysis/wording.js";
import { editLifecycle, removeExits } from "../../fixes/editing/lifecycles.js";
import type { Inquiry } from "../../fixes/flaw.js";
import { removeTransition } from "../../fixes/lifecycles/remove-transition.js";
import type { Guide, Rule } from "../rule.js";
import { inEachMachine } from "./machine-flaws.js";

const guide: Guide = {
  level: "high",
  what: "A declared transition leaves a terminal state.",
  why: "Refunds, clean-ups and reports act on a finished row once. When it comes back, all of them are wrong.",
  mend: "Remove the transition and start again with a new row, or stop calling the state terminal.",
  example: `
 entities:
   auctions:
     lifecycle:
       initial: open
       terminal: [sold]
       transitions:
         - {from: open, to: sold, event: close}
-        - {from: sold, to: open, event: late bid}`,
};

function askWhetherFinal(machine: StateMachine, state: string): Inquiry {
  const terminal = machine.lifecycle.terminal.filter((other) => other !== state);
  return {
    key: ["final", machine.label, state],
    text: `Is ${state} really the end of ${machine.label}?`,
    why: "As written, a finished row can come back to life.",
    span: machine.spanOf(state),
    options: [
      { key: "A", label: `Yes: remove the transitions out of ${state}`, edit: removeExits(machine, state) },
      {
        key: "B",
        label: `No: ${state} is not terminal`,
        tradeOff: `Whatever happens on ${state} must be safe to undo and to repeat.`,
        edit: editLifecycle(machine, { terminal }),
      },
    ],
    recommended: "A",
  };
}

export const resurrection: Rule = {
  id: "resurrection",
  check: "state-machine",
  guide,
  fixes: [removeTransition],
  find: inEachMachine((machine) =>
    machine.lifecycle.terminal.flatMap((state) => {
      const transition = machine.outgoing(state).find(({ to }) => to !== state);
      if (!transition || machine.lifecycle.reopenable?.includes(state)) return [];
      const targets = listed(machine.successors(state), "or");
      const cause =
        transition.event && machine.successors(state).length === 1 ? `"${transition.event}"` : "a transition";
      return {
        detail: [state],
        span: transition.span,
        severity: "high",
        message: `${state} is terminal, yet ${cause} takes a row of ${machine.entity.name} from there to ${targets}. Whatever treated the row as finished is then wrong.`,
        test: `Bring a row to ${state}, try to make it ${targets}, and assert that it stays ${state}.`,
        site: { state, transition },
        question: askWhetherFinal(machine, state),
      };
    }),
  ),
};
