/** A place that holds values, as text so that it can key a map. */
export type Slot = string;

type SlotKind = "column" | "resource" | "key" | "field" | "parameter";

export const ADVISORY_LOCKS = "advisory locks";

const SEPARATOR = "\u0000";

function slot(kind: SlotKind, owner: string, name = ""): Slot {
  return kind + SEPARATOR + owner + SEPARATOR + name;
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
  return `${list}.${field}`;
}

export function partsOf(whole: Slot): { readonly kind: SlotKind; readonly owner: string; readonly name: string } {
  const first = whole.indexOf(SEPARATOR);
  const second = whole.indexOf(SEPARATOR, first + 1);
  return {
    kind: whole.slice(0, first) as SlotKind,
    owner: whole.slice(first + 1, second),
    name: whole.slice(second + 1),
  };
}
