/** A place that holds values, as text so that it can key a map. */
export type Slot = string;

type SlotKind = "column" | "resource" | "key" | "field" | "parameter";

export const ADVISORY_LOCKS = "advisory locks";

interface SlotParts {
  readonly kind: SlotKind;
  readonly owner: string;
  readonly name: string;
}

/** Every slot that has been made, so one for each name that a design has used. The empty one stands for none. */
const made = new Map<Slot, SlotParts>([["", { kind: "parameter", owner: "", name: "" }]]);

function slot(kind: SlotKind, owner: string, name = ""): Slot {
  const key = `${kind}\0${owner}\0${name}`;
  if (!made.has(key)) made.set(key, { kind, owner, name });
  return key;
}

export function columnSlot(table: string, column: string): Slot {
  return slot("column", table, column);
}

/** The values of a resource. */
export function resourceSlot(resource: string): Slot {
  return slot("resource", resource);
}

/** One part of a resource's keys. */
export function keySlot(resource: string, index: number): Slot {
  return slot("key", resource, String(index));
}

/** One argument of the database's advisory locks. */
export function advisorySlot(index: number): Slot {
  return keySlot(ADVISORY_LOCKS, index);
}

/** A field of a queue's messages, which is also a parameter of its consumers. */
export function fieldSlot(queue: string, name: string): Slot {
  return slot("field", queue, name);
}

export function parameterSlot(operation: string, name: string): Slot {
  return slot("parameter", operation, name);
}

/** One field of the items of a list. */
export function itemSlot(list: Slot, field: string): Slot {
  const { kind, owner, name } = partsOf(list);
  return slot(kind, owner, `${name}.${field}`);
}

export function partsOf(whole: Slot): SlotParts {
  const parts = made.get(whole);
  if (!parts) throw new Error(`${JSON.stringify(whole)} is no slot`);
  return parts;
}
