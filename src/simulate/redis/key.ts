import { hasMembers, type KeyFamily, resourcesOfFamily } from "../../model/redis/keys.js";
import type { Value } from "../../model/sql.js";
import { deadlineAfter } from "../clock.js";
import type { Turn } from "../turn.js";
import { addressOf, type Cell, type Cells, type Expiry, isUnder, SHARED } from "../world.js";
import { markTouched } from "./connection.js";

/** A field, a member with its score, or a place in a list with its element. A string is one item. */
export interface KeyItem {
  readonly member: Value;
  readonly value: Value;
}

/** The cells that hold one key. */
export function cellsOfKey(cells: Cells, family: KeyFamily, parts: readonly Value[]): Cell[] {
  if (!hasMembers(family))
    return resourcesOfFamily(family).flatMap((resource) => cells.get(addressOf(resource, SHARED, parts)) ?? []);
  return [...cells.values()].filter((cell) => isUnder(cell, family.name, parts));
}

export function itemOfCell(family: KeyFamily, { resource, key, value }: Cell): KeyItem {
  if (hasMembers(family)) return { member: key.at(-1) ?? null, value };
  return { member: family.fields?.[resourcesOfFamily(family).indexOf(resource)] ?? null, value };
}

/** One key of Redis, over the cells of the resources that hold it. A collection exists while it has an item. */
export class RedisKey {
  constructor(
    private readonly turn: Turn,
    readonly family: KeyFamily,
    readonly parts: readonly Value[],
    /** What a string or a field is taken to hold before anything is set. */
    private readonly initialOf: (resource: string) => Value,
  ) {}

  /** The same for every handle on this key. */
  get id(): string {
    return addressOf(this.family.name, SHARED, this.parts);
  }

  get cells(): Cell[] {
    return cellsOfKey(this.turn.world.cells, this.family, this.parts);
  }

  get items(): KeyItem[] {
    return this.cells.map((cell) => itemOfCell(this.family, cell));
  }

  get exists(): boolean {
    return this.cells.length > 0;
  }

  get expiry(): Expiry | undefined {
    return this.cells.find(({ expiry }) => expiry)?.expiry;
  }

  placeOf(member: Value): Omit<Cell, "value"> {
    const { family, parts } = this;
    const resource = resourcesOfFamily(family)[family.fields?.indexOf(String(member)) ?? 0] ?? family.name;
    return { resource, instance: SHARED, key: hasMembers(family) ? [...parts, member] : parts };
  }

  /** Undefined when absent. */
  get(member: Value = null): Value | undefined {
    const { resource, key } = this.placeOf(member);
    return this.turn.world.cells.get(addressOf(resource, SHARED, key))?.value;
  }

  /** With the resource's `initial`, which is NULL unless the design gives one, for what is absent. */
  read(member: Value = null): Value {
    const found = this.get(member);
    return found === undefined ? this.initialOf(this.placeOf(member).resource) : found;
  }

  private store(cell: Omit<Cell, "value">, value: Value | undefined): void {
    const cells = new Map(this.turn.world.cells);
    const address = addressOf(cell.resource, SHARED, cell.key);
    if (value === undefined) cells.delete(address);
    else cells.set(address, { ...cell, value });
    this.turn.world.cells = cells;
    this.touch();
  }

  /** Spoils the watches on it. */
  touch(): void {
    markTouched(this.turn, this.id);
  }

  /** Undefined removes the item. The key keeps its lifetime, unless it is given another, or null for none. */
  put(member: Value, after: Value | undefined, expiry: Expiry | null = this.expiry ?? null): void {
    const cell = { ...this.placeOf(member), ...(expiry && { expiry }) };
    const before = this.get(member);
    this.turn.record({ kind: "write", cell, before, after });
    if (before !== undefined || after !== undefined) this.store(cell, after);
  }

  /** Whether the item was there. */
  drop(member: Value): boolean {
    const isThere = this.get(member) !== undefined;
    this.put(member, undefined);
    return isThere;
  }

  /** Whether the key was there. */
  clear(): boolean {
    const { items, family } = this;
    for (const { member } of items) this.put(member, undefined);
    if (items.length === 0 && !hasMembers(family)) this.put(family.fields?.[0] ?? null, undefined);
    return items.length > 0;
  }

  expiryIn(lifetime: number): Expiry {
    return { at: deadlineAfter(this.turn, lifetime), after: lifetime };
  }

  /** Undefined takes the lifetime away. */
  expire(lifetime: number | undefined): void {
    const expiry = lifetime === undefined ? undefined : this.expiryIn(lifetime);
    for (const { resource, instance, key, value } of this.cells) {
      const cell = { resource, instance, key };
      this.turn.record({ kind: "lifetime", cell, lifetime, present: true });
      this.store({ ...cell, ...(expiry && { expiry }) }, value);
    }
  }
}
