import type { ObservedValue, Seen } from "./observations.js";

export type Fields = { readonly [key: string]: Seen };

export function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Caches and CSV cells hold structured values as JSON text. */
export function unpacked(value: Seen): Seen {
  if (typeof value !== "string" || !/^\s*[[{]/.test(value)) return value;
  try {
    return JSON.parse(value) as Seen;
  } catch {
    return value;
  }
}

const DECIMAL = /^-?\d+(?:\.\d+)?$/;
const ZONED_TIME = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d(?::\d\d)?)$/;
const SPELLINGS_OF = { true: ["true", "t", "1"], false: ["false", "f", "0"] };

function sameScalar(typed: number | boolean, other: Seen): boolean {
  if (typeof other === "object") return false;
  if (typeof typed === "boolean") return SPELLINGS_OF[`${typed}`].includes(String(other).toLowerCase());
  return typeof other === "string" && DECIMAL.test(other) && Number(other) === typed;
}

const instantOf = (text: string): number => Date.parse(text.replace(" ", "T").replace(/([+-]\d\d)$/, "$1:00"));

function sameInstant(left: string, right: string): boolean {
  return ZONED_TIME.test(left) && ZONED_TIME.test(right) && instantOf(left) === instantOf(right);
}

function sameFields(left: Fields, right: Fields): boolean {
  const keys = Object.keys(left);
  if (keys.length !== Object.keys(right).length) return false;
  return keys.every((key) => Object.hasOwn(right, key) && sameValue(left[key] ?? null, right[key] ?? null));
}

/** Stores differ in types, not in meaning: Redis holds the number 5 as "5". Texts match exactly, or as one moment. */
function sameValue(first: Seen, second: Seen): boolean {
  if (first === second) return true;
  const [left, right] = [unpacked(first), unpacked(second)];
  if (typeof left === "string" && typeof right === "string") return sameInstant(left, right);
  if (isFields(left) && isFields(right)) return sameFields(left, right);
  if (Array.isArray(left) && Array.isArray(right)) {
    return left.length === right.length && left.every((item, index) => sameValue(item, right[index]));
  }
  if ((typeof left === "number" || typeof left === "boolean") && sameScalar(left, right)) return true;
  return (typeof right === "number" || typeof right === "boolean") && sameScalar(right, left);
}

/** Whether two readings conflict in value, where both have one. */
export function valuesDiffer(left: ObservedValue, right: ObservedValue): boolean {
  return left.value !== undefined && right.value !== undefined && !sameValue(left.value, right.value);
}

export function textOf(value: Seen): string {
  return typeof value === "string" ? value : JSON.stringify(value);
}
