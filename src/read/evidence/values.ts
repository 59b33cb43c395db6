import type { Seen } from "../../model/evidence/observations.js";
import type { Value } from "../../model/sql.js";
import type { Node, Scalar } from "../yaml/node.js";

/** A number stays as written where reading it would change it: `007`, `0x1f`, `12e3`, or 19 digits. */
export function scalarValue({ value, text }: Scalar): Value {
  if (typeof value !== "number") return value;
  return /^-?(?:0|[1-9]\d*)(?:\.\d+)?$/.test(text) && Math.abs(value) <= Number.MAX_SAFE_INTEGER ? value : text;
}

export function seenOf(node: Node): Seen {
  if (node.kind === "scalar") return scalarValue(node);
  if (node.kind === "list") return node.items.map(seenOf);
  return Object.fromEntries([...node.pairs].map(([key, pair]) => [key, seenOf(pair.value)]));
}
