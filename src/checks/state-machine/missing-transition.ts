import type { Inquiry } from "../../analysis/flaw.js";
import { type Machine, reachedIn } from "../../analysis/lifecycles/machine.js";
import { soundsAbandoned } from "../../analysis/lifecycles/names.js";
import { endsBehind, homesOf } from "../../analysis/lifecycles/side-states.js";
import { listed } from "../../analysis/wording.js";
import { addTransitions, editLifecycle, extended } from "../../fixes/editing/lifecycles.js";
import { directTransition } from "../../fixes/lifecycles/direct-transition.js";
import type { Guide, Rule } from "../rule.js";
import { inEachMachine } from "./machine-flaws.js";

const guide: Guide = {
  level: "med, with a question",
  what: "A side state, such as paused, reaches some terminal state only by going back to where it came from. States that are named for another try (retry, failed, rework) are left out.",
  why: "A user has to resume something only to end it, and resuming may charge them or send mail.",
  mend: "Add the transition. If the detour is meant, list the pair under `forbidden`.",
  example: `
 entities:
   memberships:
     lifecycle:
       initial: active
       terminal: [cancelled]
       transitions:
         - active -> frozen
         - frozen -> active
         - active -> cancelled
+        - frozen -> cancelled`,
};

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
    text: `May a row of ${machine.entity.name} go from ${from} straight to ${listed(ends, "or")}? As written it has to go back first, which may be an oversight.`,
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

export const missingTransition: Rule = {
  id: "missing-transition",
  check: "state-machine",
  guide,
  fixes: [directTransition],
  find: inEachMachine((machine) =>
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
  ),
};
