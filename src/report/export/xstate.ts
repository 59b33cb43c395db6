import { likelyStarts, type Machine, machinesOf } from "../../analysis/lifecycles/machine.js";
import { groupBy, unique } from "../../model/collections.js";
import type { Design } from "../../model/design.js";
import type { Transition } from "../../model/entity.js";
import { printableJson } from "../printable.js";

/** Hands out keys that differ, and that mean nothing special to XState or to a JavaScript object. */
function keyMaker(special: RegExp): (name: string) => string {
  const keys = new Map<string, string>();
  const taken = new Set<string>();
  return (name) => {
    const known = keys.get(name);
    if (known !== undefined) return known;
    let key = name.replace(special, "_") || "_";
    while (taken.has(key) || key in Object.prototype) key += "_";
    keys.set(name, key);
    taken.add(key);
    return key;
  };
}

function configOf(machine: Machine): object {
  const stateKey = keyMaker(/[.#\\]/g);
  const eventKey = keyMaker(/\*|(?<=^xstate)\./g);
  const starts = machine.initial.length > 0 ? machine.initial : likelyStarts(machine);

  /** XState takes the first transition that is enabled, so those without a guard come last. */
  const choicesBy = (moves: readonly Transition[], trigger: (move: Transition) => string): object | undefined => {
    const ordered = moves.toSorted((a, b) => Number(!a.guard) - Number(!b.guard));
    const choices = [...groupBy(ordered, trigger)].map(([key, group]) => [
      key,
      group.map(({ to, guard, effects }) => ({
        target: stateKey(to),
        guard,
        actions: effects.length > 0 ? effects : undefined,
      })),
    ]);
    return choices.length > 0 ? Object.fromEntries(choices) : undefined;
  };

  const stateOf = (name: string): object => {
    const moves = machine.outgoing(name);
    const sent = moves.filter(({ event, after }) => event || after === undefined);
    const timed = moves.filter(({ after }) => after !== undefined);
    return {
      description: stateKey(name) === name ? undefined : name,
      type: machine.terminal.has(name) && moves.length === 0 ? "final" : undefined,
      on: choicesBy(sent, ({ event, to }) => eventKey(event || `to ${to}`)),
      after: choicesBy(timed, ({ after }) => String(after)),
    };
  };

  const states = unique([...machine.states, ...starts]).map((name) => [stateKey(name), stateOf(name)]);
  const id = machine.label.replace(/[.#\\]/g, "_");
  if (starts.length === 1) return { id, initial: stateKey(starts[0] ?? ""), states: Object.fromEntries(states) };
  const initial = stateKey("(new)");
  const on = Object.fromEntries(starts.map((name) => [eventKey(`create as ${name}`), stateKey(name)]));
  return { id, initial, states: Object.fromEntries([[initial, { on }], ...states]) };
}

/** A JSON object with an argument for `createMachine` under each lifecycle's name; empty when there is none. */
export function render(design: Design): string {
  const configs = machinesOf(design).map((machine) => [machine.label, configOf(machine)]);
  return configs.length > 0 ? printableJson(Object.fromEntries(configs)) : "";
}
