/** What one step back from a key gives: more to follow, or the end of a way. */
import type { CodeNode } from "../../code.js";
import type { Facts } from "../../facts/index.js";
import type { Owner, Unit, Variable } from "../../facts/program.js";
import type { Phases } from "../phases.js";
import type { KeyOrigin, KeySource } from "./ranges.js";
import { ended, type KeyTrail } from "./trail.js";

export type KeyLead =
  | { readonly kind: "expression"; readonly node: CodeNode; readonly unit: Unit; readonly trail: KeyTrail }
  /** All values of a variable, or only those that it is given after it is made. */
  | { readonly kind: "variable" | "changes"; readonly variable: Variable; readonly trail: KeyTrail }
  | { readonly kind: "end"; readonly origin: KeyOrigin };

export interface Tracing {
  readonly facts: Facts;
  readonly phases: Phases;
  /** The object that holds the collection. */
  readonly home?: Owner;
}

export function endAt(trail: KeyTrail, source: KeySource, { file }: Unit, line = 0): KeyLead {
  return { kind: "end", origin: ended(trail, source, { file, line }) };
}

export function lost(trail: KeyTrail): KeyLead {
  return { kind: "end", origin: ended(trail, "unknown", undefined) };
}

export function toNode(node: CodeNode | undefined, unit: Unit, trail: KeyTrail): KeyLead {
  return node ? { kind: "expression", node, unit, trail } : lost(trail);
}

export function toVariable(variable: Variable | undefined, trail: KeyTrail): KeyLead {
  return variable ? { kind: "variable", variable, trail } : lost(trail);
}

/** Of the values, callers or entries of one thing, only so many are followed. */
export const MOST_WAYS = 12;
