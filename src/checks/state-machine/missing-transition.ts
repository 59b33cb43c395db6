import { reachedIn, type StateMachine } from "../../analysis/lifecycles/machine.js";
import { soundsAbandoned } from "../../analysis/lifecycles/names.js";
import { endsBehind, homesOf } from "../../analysis/lifecycles/side-states.js";
import { type UntimedState, untimedStatesOf } from "../../analysis/lifecycles/timeouts.js";
import { listed } from "../../analysis/wording.js";
import { addTransitions, editLifecycle, extended } from "../../fixes/editing/lifecycles.js";
import type { Inquiry } from "../../fixes/flaw.js";
import { directTransition } from "../../fixes/lifecycles/direct-transition.js";
import { extendTimeout } from "../../fixes/lifecycles/extend-timeout.js";
import type { Design } from "../../model/design.js";
import type { Guide, Rule } from "../rule.js";
import { inEachMachine, type MachineFlaw } from "./machine-flaws.js";

const guide: Guide = {
  level: "med, with a question",
  what: "A side state, such as paused, reaches some terminal state only by going back to where it came from. States that are named for another try (retry, failed, rework) are left out. Or a timeout covers one state of a piece of work, such as running, and not the next, such as uploading.",
  why: "A user has to resume something only to end it, and resuming may charge them or send mail. A worker that dies in a state with no timeout leaves its row there.",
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

function askWhetherIntended(machine: StateMachine, from: string, ends: readonly string[]): Inquiry {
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
    why: "As written it has to go back first, which may be an oversight.",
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

function detours(machine: StateMachine): MachineFlaw[] {
  return [...reachedIn(machine).keys()].flatMap((state) => {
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
  });
}

function askAboutTimeout(machine: StateMachine, { state: from, timeout }: UntimedState): Inquiry {
  const { to, event, after, span } = timeout;
  const forbidden = [...machine.lifecycle.forbidden, { from, to }];
  return {
    key: ["times-out", machine.label, from],
    text: `Does a row of ${machine.entity.name} time out in ${from}, as it does in ${timeout.from}?`,
    span,
    options: [
      { key: "A", label: `Yes: add ${from} -> ${to}`, edit: addTransitions(machine, [{ from, to, event, after }]) },
      {
        key: "B",
        label: "No: record that as forbidden",
        tradeOff: `Something else must finish a row that is left in ${from}.`,
        edit: editLifecycle(machine, { forbidden }),
      },
    ],
    recommended: "A",
  };
}

function leftOutOfTimeouts(machine: StateMachine, design: Design): MachineFlaw[] {
  return untimedStatesOf(design, machine).map((untimed) => {
    const { state, timeout, covered } = untimed;
    return {
      detail: [state, "timeout"],
      span: timeout.span,
      severity: "med",
      confidence: "suspected",
      readings: [`the name ${state} read as work that is under way`],
      message: `A row of ${machine.entity.name} times out of ${listed(covered)} to ${timeout.to}, but not out of ${state}, which comes next. If the work stops there, the row stays ${state}.`,
      test: `Bring a row to ${state}, stop whatever works on it, and assert that the row moves on.`,
      site: { state },
      question: askAboutTimeout(machine, untimed),
    };
  });
}

export const missingTransition: Rule = {
  id: "missing-transition",
  check: "state-machine",
  guide,
  fixes: [directTransition, extendTimeout],
  find: inEachMachine((machine, design) => [...detours(machine), ...leftOutOfTimeouts(machine, design)]),
};
