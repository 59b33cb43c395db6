import { named, type Resource } from "../../model/design.js";
import type { Value } from "../../model/sql.js";
import type { Place, StepOf } from "../../model/steps.js";
import { deadlineAfter } from "../clock.js";
import type { Builder } from "../program/builder.js";
import { ROWS } from "../program/types.js";
import type { Turn } from "../turn.js";
import { addressOf, type Cell, type Cells, type Expiry, type Lock, SHARED } from "../world.js";

export function isPerRequest(resource: Resource): boolean {
  return resource.lifetime === "request" || resource.lifetime === "scratch";
}

function expiryIn(turn: Turn, lifetime: number | undefined): Expiry | undefined {
  return lifetime === undefined ? undefined : { at: deadlineAfter(turn, lifetime), after: lifetime };
}

/** One resource, as the actor whose turn it is sees it. */
class Store {
  constructor(readonly resource: Resource) {}

  instance(turn: Turn): number {
    return this.resource.in === "memory" ? turn.actor.attempt.instance : SHARED;
  }

  address(turn: Turn, key: readonly Value[]): string {
    return addressOf(this.resource.name, this.instance(turn), key);
  }

  private cells(turn: Turn): Cells {
    return isPerRequest(this.resource) ? turn.actor.scratch : turn.world.cells;
  }

  /** Undefined when absent. */
  read(turn: Turn, key: readonly Value[]): Value | undefined {
    return this.cells(turn).get(this.address(turn, key))?.value;
  }

  /** Records that a step has seen this value. */
  noteRead(turn: Turn, key: readonly Value[], value: Value, present: boolean): void {
    turn.record({
      kind: "get",
      cell: { resource: this.resource.name, instance: this.instance(turn), key, value },
      present,
    });
  }

  all(turn: Turn): Cell[] {
    const instance = this.instance(turn);
    return [...this.cells(turn).values()].filter(
      (cell) => cell.resource === this.resource.name && cell.instance === instance,
    );
  }

  expiryOf(turn: Turn, key: readonly Value[]): Expiry | undefined {
    return this.cells(turn).get(this.address(turn, key))?.expiry;
  }

  /** Undefined removes the entry. One that stays keeps its lifetime. */
  write(turn: Turn, key: readonly Value[], after: Value | undefined): void {
    this.store(turn, key, after, this.expiryOf(turn, key));
  }

  /** Replaces the entry, and with it any lifetime that it had. */
  replace(turn: Turn, key: readonly Value[], after: Value, lifetime?: number): void {
    this.store(turn, key, after, expiryIn(turn, lifetime));
  }

  /** Gives an entry a lifetime, or with undefined takes it away. False where there is no entry. */
  expire(turn: Turn, key: readonly Value[], lifetime: number | undefined): boolean {
    const cell = { resource: this.resource.name, instance: this.instance(turn), key };
    const value = this.read(turn, key);
    turn.record({ kind: "lifetime", cell, lifetime, present: value !== undefined });
    if (value !== undefined) this.put(turn, key, { ...cell, value, expiry: expiryIn(turn, lifetime) });
    return value !== undefined;
  }

  private store(turn: Turn, key: readonly Value[], after: Value | undefined, expiry: Expiry | undefined): void {
    const cell = { resource: this.resource.name, instance: this.instance(turn), key, ...(expiry && { expiry }) };
    const before = this.read(turn, key);
    turn.record({ kind: "write", cell, before, after });
    if (before === after && expiry === this.expiryOf(turn, key)) return;
    this.put(turn, key, after === undefined ? undefined : { ...cell, value: after });
  }

  private put(turn: Turn, key: readonly Value[], cell: Cell | undefined): void {
    const cells = new Map(this.cells(turn));
    if (cell) cells.set(this.address(turn, key), cell);
    else cells.delete(this.address(turn, key));
    if (isPerRequest(this.resource)) turn.actor.scratch = cells;
    else turn.world.cells = cells;
  }
}

export function storeOf(builder: Builder, name: string): Store {
  const resource = named(builder.machine.design.resources, name);
  if (!resource) throw new Error(`The design has no resource ${name}.`);
  return new Store(resource);
}

function compileKey(builder: Builder, place: Place): (turn: Turn) => Value[] {
  const parts = place.key.map((part) => builder.expression(part));
  return (turn) => parts.map((part) => part(turn));
}

type ResourceStep = StepOf<"get" | "set" | "add" | "expire" | "remove" | "clear">;

function actionOf(builder: Builder, step: ResourceStep, store: Store): (turn: Turn) => void {
  if (step.kind === "clear") {
    return (turn) => {
      for (const { key } of store.all(turn)) store.write(turn, key, undefined);
    };
  }
  const keyOf = compileKey(builder, step.place);
  if (step.kind === "remove") return (turn) => store.write(turn, keyOf(turn), undefined);
  if (step.kind === "expire") return (turn) => turn.bind(ROWS, Number(store.expire(turn, keyOf(turn), step.lifetime)));
  const { initial } = store.resource;
  if (step.kind === "get") {
    const slot = builder.slot(step.name);
    return (turn) => {
      const key = keyOf(turn);
      const found = store.read(turn, key);
      const value = found === undefined ? initial : found;
      store.noteRead(turn, key, value, found !== undefined);
      turn.bind(slot, value);
    };
  }
  const value = builder.expression(step.value);
  if (step.kind === "add") {
    const slot = step.result === undefined ? undefined : builder.slot(step.result);
    return (turn) => {
      const key = keyOf(turn);
      const sum = (Number(store.read(turn, key) ?? initial) || 0) + (Number(value(turn)) || 0);
      store.write(turn, key, sum);
      if (slot !== undefined) turn.bind(slot, sum);
    };
  }
  return (turn) => {
    const key = keyOf(turn);
    const found = step.ifAbsent ? store.read(turn, key) : undefined;
    if (found === undefined) store.replace(turn, key, value(turn), step.lifetime);
    else store.noteRead(turn, key, found, true);
    turn.bind(ROWS, found === undefined ? 1 : 0);
  };
}

export function compileResourceStep(builder: Builder, step: ResourceStep): void {
  const store = storeOf(builder, step.kind === "clear" ? step.resource : step.place.resource);
  const act = actionOf(builder, step, store);
  const name = step.kind === "get" ? step.name : step.kind === "add" && step.result;
  const binds = [
    ...(name ? [builder.slot(name)] : []),
    ...(step.kind === "set" || step.kind === "expire" ? [ROWS] : []),
  ];
  const run = (turn: Turn): void => {
    if (!turn.failsBy("failure")) act(turn);
  };
  builder.emit({ visible: !isPerRequest(store.resource), binds, run });
}

export function compileLock(builder: Builder, { place }: StepOf<"lock">): void {
  const store = storeOf(builder, place.resource);
  const keyOf = compileKey(builder, place);
  const run = (turn: Turn): void => {
    const { world, actor } = turn;
    if (turn.failsBy("failure")) return;
    const address = store.address(turn, keyOf(turn));
    const holds = (locks: readonly Lock[]): boolean => locks.some((lock) => lock.address === address);
    if (holds(actor.locks)) return;
    // Waiting outlives a dead holder's lock only where the lock expires.
    const outlived = holds(world.abandonedLocks);
    const isHeld = world.actors.some((other) => other.id !== actor.id && holds(other.locks));
    turn.blocked = isHeld || (outlived && store.resource.ttl === undefined);
    if (outlived) world.abandonedLocks = world.abandonedLocks.filter((lock) => lock.address !== address);
    actor.locks = [...actor.locks, { address, resource: place.resource, instance: store.instance(turn) }];
    turn.record({ kind: "lock", resource: place.resource, outlived });
  };
  builder.emit({ visible: true, run });
}

export function compileUnlock(builder: Builder, { place }: StepOf<"unlock">): void {
  const store = storeOf(builder, place.resource);
  const keyOf = compileKey(builder, place);
  // Releasing sooner only lets more happen, so it needs no move of its own.
  const run = (turn: Turn): void => {
    const address = store.address(turn, keyOf(turn));
    const { locks } = turn.actor;
    turn.actor.locks = locks.filter((lock) => lock.address !== address);
    turn.record({ kind: "unlock", resource: place.resource, isHeld: turn.actor.locks.length < locks.length });
  };
  builder.emit({ run });
}
