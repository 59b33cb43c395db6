import { isForbidden, type StateMachine } from "../../analysis/lifecycles/machine.js";
import { soundsAbandoned } from "../../analysis/lifecycles/names.js";
import { hasState, statesRequiredBy } from "../../analysis/lifecycles/uses.js";
import { named } from "../../model/design.js";
import type { Edit } from "../../model/edit.js";
import type { Entity, Lifecycle, Transition } from "../../model/entity.js";
import { literal } from "../../sql/build.js";
import { printLiteral } from "../../sql/print/index.js";

type Owned = Pick<StateMachine, "entity" | "lifecycle">;

type NewTransition = Pick<Transition, "from" | "to" | "event" | "after">;

export function changedLifecycle({ entity, lifecycle }: Owned, change: Partial<Lifecycle>): Entity {
  const lifecycles = entity.lifecycles.map((other) => (other === lifecycle ? { ...lifecycle, ...change } : other));
  return { ...entity, lifecycles };
}

export function editLifecycle(machine: Owned, change: Partial<Lifecycle>): Edit {
  return { entities: [changedLifecycle(machine, change)] };
}

export function extended({ lifecycle }: Owned, added: readonly NewTransition[]): Transition[] {
  return [...lifecycle.transitions, ...added.map((move) => ({ ...move, effects: [], span: lifecycle.span }))];
}

export function addTransitions(machine: Owned, added: readonly NewTransition[]): Edit {
  return editLifecycle(machine, { transitions: extended(machine, added) });
}

export function removeExits(machine: Owned, state: string): Edit {
  const transitions = machine.lifecycle.transitions.filter(({ from, to }) => from !== state || to === state);
  return editLifecycle(machine, { transitions });
}

/** The entity with the state among the values that its field's enum or CHECK allows. */
export function allowing(entity: Entity, field: string, state: string): Entity {
  const column = named(entity.columns, field);
  if (!column?.allowed || column.allowed.includes(state)) return entity;
  const allowed = [...column.allowed, state];
  const type = /^enum\s*\(/i.test(column.type) ? `enum(${allowed.map(printLiteral).join(", ")})` : column.type;
  const checks = entity.checks.map((check) => {
    const { condition } = check;
    const isList = condition.kind === "in" && !condition.negated && statesRequiredBy(condition, field);
    return isList ? { ...check, condition: { ...condition, list: [...condition.list, literal(state)] } } : check;
  });
  const columns = entity.columns.map((other) => (other === column ? { ...column, type, allowed } : other));
  return { ...entity, columns, checks };
}

/** Where a row that is given up on should go: an end that sounds like giving up, or else a new one. */
export function exitFor(machine: Owned, state: string): string {
  const { terminal } = machine.lifecycle;
  const isFree = (name: string): boolean => !hasState(machine.lifecycle, name);
  const fresh = ["expired", "abandoned", "given_up"].find(isFree) ?? `${state}_abandoned`;
  return terminal.find((end) => soundsAbandoned(end) && !isForbidden(machine, state, end)) ?? fresh;
}

/** Adds a transition to an end, and that end too where it is new. */
export function addExit(machine: Owned, exit: NewTransition, others: readonly NewTransition[] = []): Edit {
  const { states, terminal, field, span } = machine.lifecycle;
  if (terminal.includes(exit.to)) return addTransitions(machine, [...others, exit]);
  const entity = changedLifecycle(machine, {
    states: [...states, { name: exit.to, span }],
    terminal: [...terminal, exit.to],
    transitions: extended(machine, [...others, exit]),
  });
  return { entities: [allowing(entity, field, exit.to)] };
}
