import type { Row, Value } from "./sql.js";

/** A list is a value: its JSON text. So it passes through parameters, variables and messages as any other does. */

export type Item = Value | Row;

export function listOf(items: readonly Item[]): string {
  return JSON.stringify(items);
}

/** Undefined for a value that is no list. */
export function parseList(value: Value | undefined): Item[] | undefined {
  if (typeof value !== "string" || !value.startsWith("[") || !value.endsWith("]")) return undefined;
  try {
    const items: unknown[] = JSON.parse(value);
    return items.map((item) => (Array.isArray(item) ? listOf(item) : (item as Item)));
  } catch {
    return undefined;
  }
}

/** NULL has no items, and any other single value is a list of one. */
export function itemsOfList(value: Value): Item[] {
  return parseList(value) ?? (value === null ? [] : [value]);
}

export function isRecord(item: Item): item is Row {
  return typeof item === "object" && item !== null;
}

/** An item with fields stands for its first field, where one value is wanted. */
export function valueOfItem(item: Item): Value {
  return isRecord(item) ? (Object.values(item)[0] ?? null) : item;
}

export function fieldOfItem(item: Item, field: string): Value {
  return isRecord(item) && Object.hasOwn(item, field) ? (item[field] ?? null) : null;
}

/** The values that `IN (:list)` looks among. */
export function membersOf(value: Value): Value[] {
  return parseList(value)?.map(valueOfItem) ?? [value];
}

/** The variable that holds a field of a loop's item. */
export function fieldVariable(item: string, field: string): string {
  return `${item}.${field}`;
}
