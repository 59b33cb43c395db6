import { groupBy, unique } from "../../model/collections.js";
import type { Transition } from "../../model/entity.js";
import { listed, spokenDuration } from "../wording.js";
import { machineRule } from "./machine.js";

function plain(text: string | undefined): string {
  return text?.trim().replace(/\s+/g, " ").toLowerCase() ?? "";
}

function targetsOf(transitions: readonly Transition[]): string[] {
  return unique(transitions.map(({ to }) => to));
}

/** Sets of transitions that fire together. One without a guard, beside one with, is the "else" and no rival. */
export function rivalsAmong(transitions: readonly Transition[]): [Transition, ...Transition[]][] {
  const triggered = transitions.filter(({ event, after }) => plain(event) !== "" || after !== undefined);
  const alike = groupBy(triggered, ({ from, event, guard, after }) =>
    JSON.stringify([from, plain(event), plain(guard), after]),
  );
  return [...alike.values()].filter((group) => targetsOf(group).length > 1);
}

export const ambiguousTransition = machineRule("ambiguous-transition", ({ entity, lifecycle }) =>
  rivalsAmong(lifecycle.transitions).map((rivals) => {
    const [transition] = rivals;
    const { from, event, after = 0, guard } = transition;
    const trigger = event ? `"${event}"` : `the timeout of ${spokenDuration(after)}`;
    const targets = listed(targetsOf(rivals));
    const why = guard ? `all under the guard "${guard}"` : "and no guard chooses between them";
    return {
      detail: [from, event ?? "timeout"],
      span: (rivals.at(-1) ?? transition).span,
      severity: "med",
      message: `In ${from}, ${trigger} takes a row of ${entity.name} to ${targets}, ${why}. The order of the code decides where it ends up.`,
      test: `For each of ${targets}, set up a row in ${from} that ${trigger} must take there, and assert that it does.`,
      site: { state: from, transition },
    };
  }),
);
