import type { Inquiry } from "../../analysis/flaw.js";
import { type Machine, reachedIn } from "../../analysis/lifecycles/machine.js";
import { soundsAbandoned } from "../../analysis/lifecycles/names.js";
import { endsBehind, homesOf } from "../../analysis/lifecycles/side-states.js";
import { listed } from "../../analysis/wording.js";
import { addTransitions, editLifecycle, extended } from "../../fixes/editing/lifecycles.js";
import { machineRule } from "./machine-flaws.js";

function askWhetherIntended(machine: Machine, from: string, ends: readonly string[]): Inquiry {
  const { forbidden } = machine.lifecycle;
  const pairs = ends.map((to) => ({ from, to }));
  const givingUp = pairs.filter(({ to }) => soundsAbandoned(to));
  const split = {
    key: "C",
    label: `Only ${listed(givingUp.map(({ to }) => to))}: allow that, forbid the rest`,
    edit: editLifecycle(machine, {
      transitions: extended(machine, givingUp),
      forbidden: [...forbidden, ...pairs.filter((pair) => !givingUp.includes(pair))],
    }),
  };
  const isMixed = givingUp.length > 0 && givingUp.length < pairs.length;
  const simpleAdvice = givingUp.length > 0 ? "A" : "B";
  return {
    key: ["direct-exit", machine.label, from],
    text: `May a row of ${machine.entity.name} go from ${from} straight to ${listed(ends, "or")}?`,
    span: machine.spanOf(from),
    options: [
      { key: "A", label: "Yes: add the transition", edit: addTransitions(machine, pairs) },
      {
        key: "B",
        label: "No, it must go back first: record that as forbidden",
        edit: editLifecycle(machine, { forbidden: [...forbidden, ...pairs] }),
      },
      ...(isMixed ? [split] : []),
    ],
    recommended: isMixed ? "C" : simpleAdvice,
  };
}

export const missingTransition = machineRule("missing-transition", (machine) =>
  [...reachedIn(machine).keys()].flatMap((state) => {
    const ends = endsBehind(machine, state);
    if (ends.length === 0) return [];
    const targets = listed(ends, "or");
    return {
      detail: [state],
      span: machine.spanOf(state),
      severity: "med",
      message: `A row of ${machine.entity.name} in ${state} can become ${targets} only by going back through ${listed(homesOf(machine, state), "or")}.`,
      test: `Bring a row to ${state}, try to make it ${targets}, and assert the answer that you decide on.`,
      site: { state },
      question: askWhetherIntended(machine, state, ends),
    };
  }),
);
