import { groupBy, memoised, unique } from "../../model/collections.js";
import type { Design } from "../../model/design.js";
import type { Entity, Lifecycle, Transition } from "../../model/entity.js";
import type { Span } from "../../model/source.js";
import { spokenDuration } from "../wording.js";
import { initialStatesOf } from "./initial.js";
import { type ReachedStates, reach } from "./reach.js";

/** What follows from a lifecycle's transitions alone. */
interface Graph {
  readonly terminal: ReadonlySet<string>;
  /** The states that have a path to a terminal one. */
  readonly finishing: ReachedStates;
  outgoing(state: string): readonly Transition[];
  /** Other states only: staying in a state leads nowhere. */
  successors(state: string): readonly string[];
  predecessors(state: string): readonly string[];
  spanOf(state: string): Span;
  reachedFrom(starts: readonly string[]): ReachedStates;
}

export interface StateMachine extends Graph {
  readonly entity: Entity;
  readonly lifecycle: Lifecycle;
  /** "orders.status". */
  readonly label: string;
  readonly states: readonly string[];
  readonly initial: readonly string[];
}

const graphOf = memoised((lifecycle: Lifecycle): Graph => {
  const { transitions, terminal } = lifecycle;
  const leaving = groupBy(transitions, ({ from }) => from);
  const entering = groupBy(transitions, ({ to }) => to);
  const spans = new Map(lifecycle.states.map(({ name, span }) => [name, span]));
  const others = (state: string, names: string[] = []): string[] => unique(names).filter((name) => name !== state);
  const reversed = transitions.map(({ from, to }) => ({ from: to, to: from }));
  const reaches = new Map<string, ReachedStates>();
  return {
    terminal: new Set(terminal),
    finishing: terminal.length > 0 ? reach(terminal, reversed) : new Map(),
    outgoing: (state) => leaving.get(state) ?? [],
    successors: (state) =>
      others(
        state,
        leaving.get(state)?.map(({ to }) => to),
      ),
    predecessors: (state) =>
      others(
        state,
        entering.get(state)?.map(({ from }) => from),
      ),
    spanOf: (state) => spans.get(state) ?? lifecycle.span,
    reachedFrom(starts) {
      const key = JSON.stringify(starts);
      const reached = reaches.get(key) ?? reach(starts, transitions);
      reaches.set(key, reached);
      return reached;
    },
  };
});

export function machineOf(design: Design, entity: Entity, lifecycle: Lifecycle): StateMachine {
  return {
    ...graphOf(lifecycle),
    entity,
    lifecycle,
    label: `${entity.name}.${lifecycle.field}`,
    states: lifecycle.states.map((state) => state.name),
    initial: initialStatesOf(design, entity, lifecycle),
  };
}

/** A bare list of states is no machine: it says nothing about moves. */
export const machinesOf = memoised((design: Design): StateMachine[] =>
  design.entities.flatMap((entity) =>
    entity.lifecycles
      .filter((lifecycle) => lifecycle.transitions.length > 0)
      .map((lifecycle) => machineOf(design, entity, lifecycle)),
  ),
);

/** The states that a row can be in. With no known start, any of them may be the first. */
export function reachedIn(machine: StateMachine): ReachedStates {
  return machine.reachedFrom(machine.initial.length > 0 ? machine.initial : machine.states);
}

/** The states that nothing leads to; failing those, the source of the first transition. */
export const likelyStarts = memoised((machine: StateMachine): string[] => {
  const roots = machine.states.filter(
    (state) => machine.predecessors(state).length === 0 && machine.successors(state).length > 0,
  );
  return roots.length > 0 ? roots : machine.lifecycle.transitions.slice(0, 1).map(({ from }) => from);
});

export function isForbidden({ lifecycle }: Pick<StateMachine, "lifecycle">, from: string, to: string): boolean {
  return lifecycle.forbidden.some((pair) => pair.from === from && pair.to === to);
}

/** "ship [address is verified]", "after 30 minutes". */
export function labelOf({ event, after, guard }: Transition): string {
  return [event, after !== undefined && `after ${spokenDuration(after)}`, guard && `[${guard}]`]
    .filter(Boolean)
    .join(" ");
}
