import { likelyStarts, machinesOf, type StateMachine } from "../../analysis/lifecycles/machine.js";
import { groupBy, unique } from "../../model/collections.js";
import type { Design } from "../../model/design.js";
import type { Transition } from "../../model/entity.js";
import { printableJson } from "../printable.js";

/** 24 days. JavaScript's timers hold less than 25, and past that fire at once. */
const LONGEST_TIMER = 24 * 24 * 60 * 60 * 1000;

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

type Choices = Record<string, readonly object[]>;

function configOf(machine: StateMachine): object {
  const stateKey = keyMaker(/[.#\\]/g);
  const eventKey = keyMaker(/\*|(?<=^xstate)\./g);
  const id = machine.label.replace(/[.#\\]/g, "_");
  const starts = machine.initial.length > 0 ? machine.initial : likelyStarts(machine);

  /** XState takes the first transition that is enabled, so those without a guard come last. */
  const choicesBy = (
    moves: readonly Transition[],
    trigger: (move: Transition) => string,
    prefix = "",
  ): Choices | undefined => {
    const ordered = moves.toSorted((a, b) => Number(!a.guard) - Number(!b.guard));
    const choices = [...groupBy(ordered, trigger)].map(([key, group]) => [
      key,
      group.map(({ to, guard, effects }) => ({
        target: prefix + stateKey(to),
        guard,
        actions: effects.length > 0 ? effects : undefined,
      })),
    ]);
    return choices.length > 0 ? Object.fromEntries(choices) : undefined;
  };

  /** A longer wait is a row of child states, each of which waits for one stretch. Leaving the parent ends them. */
  const longWait = (moves: readonly Transition[]): object => {
    const stretchOf = ({ after = 0 }: Transition): number => Math.ceil(after / LONGEST_TIMER) - 1;
    const byStretch = groupBy(moves, stretchOf);
    const last = Math.max(...byStretch.keys());
    const nameOf = (stretch: number): string => `from day ${stretch * 24}`;
    const states = Array.from({ length: last + 1 }, (_, stretch) => {
      const rest = ({ after = 0 }: Transition): string => String(after - stretch * LONGEST_TIMER);
      const after = choicesBy(byStretch.get(stretch) ?? [], rest, `#${id}.`) ?? {};
      if (stretch < last) after[LONGEST_TIMER] = [...(after[LONGEST_TIMER] ?? []), { target: nameOf(stretch + 1) }];
      return [nameOf(stretch), { after }];
    });
    return { initial: nameOf(0), states: Object.fromEntries(states) };
  };

  const stateOf = (name: string): object => {
    const moves = machine.outgoing(name);
    const sent = moves.filter(({ event, after }) => event || after === undefined);
    const timed = moves.filter(({ after }) => after !== undefined && after <= LONGEST_TIMER);
    const long = moves.filter(({ after = 0 }) => after > LONGEST_TIMER);
    return {
      description: stateKey(name) === name ? undefined : name,
      type: machine.terminal.has(name) && moves.length === 0 ? "final" : undefined,
      on: choicesBy(sent, ({ event, to }) => eventKey(event || `to ${to}`)),
      after: choicesBy(timed, ({ after }) => String(after)),
      ...(long.length > 0 && longWait(long)),
    };
  };

  const states = unique([...machine.states, ...starts]).map((name) => [stateKey(name), stateOf(name)]);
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
