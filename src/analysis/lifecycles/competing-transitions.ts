import { groupBy, unique } from "../../model/collections.js";
import type { Transition } from "../../model/entity.js";

function plain(text: string | undefined): string {
  return text?.trim().replace(/\s+/g, " ").toLowerCase() ?? "";
}

export function targetsOf(transitions: readonly Transition[]): string[] {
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
