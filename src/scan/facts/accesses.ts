import type { AssignNode, CallNode, CodeNode } from "../code.js";
import type { MethodEffect } from "../languages/language.js";
import { contains, NONE, spelled } from "../nodes.js";
import type {
  CodeSite,
  Deed,
  Expression,
  StaticValue,
  Unit,
  Variable,
  VariableAccess,
  VariablePath,
} from "./program.js";

const DEEDS: Readonly<Record<MethodEffect, Deed>> = {
  put: "grow",
  ensure: "grow",
  push: "grow",
  merge: "grow",
  get: "read",
  has: "read",
  drop: "drop",
  pop: "trim",
  sweep: "trim",
  clear: "reset",
  each: "each",
  values: "each",
  size: "size",
  add: "count",
  store: "replace",
};
const KEYED: readonly MethodEffect[] = ["put", "ensure", "get", "has", "drop"];
const EMPTY_MAKERS = /^(Map|Set|Array|dict|list|set|deque|defaultdict|OrderedDict|Counter|Decimal)$/;

type Details = Pick<VariableAccess, "value" | "rebinds"> & { readonly key?: CodeNode };

export function record(
  places: readonly VariablePath[],
  does: Deed,
  site: CodeSite,
  { key, value, rebinds }: Details = {},
): void {
  const own: Expression | undefined = key && { node: key, unit: site.routine.unit };
  for (const { variable, depth, guess, key: outer } of places) {
    variable.accesses ??= [];
    const keys = depth ? { key: outer, innerKey: own } : { key: own };
    variable.accesses.push({ does, site, depth, guess, ...keys, value, rebinds: rebinds && depth === 0 });
  }
}

/** From here on, what is done to `holder` is done to these places. */
export function refer(holder: Variable, { places, type }: StaticValue, via?: VariablePath["via"]): void {
  if (type && !type.owner && (type.shape === "counter" || /^(string|str|bool|boolean)$/.test(type.name))) return;
  for (const place of places) {
    if (place.variable === holder) continue;
    place.variable.holders ??= [];
    place.variable.holders.push({ ...place, variable: holder, via });
    holder.sources ??= [];
    holder.sources.push(place);
  }
}

export function feed(target: Variable, inputs: readonly Variable[]): void {
  for (const input of inputs) {
    if (input === target || input.feeds?.at(-1) === target) continue;
    input.feeds ??= [];
    input.feeds.push(target);
    target.fedBy ??= [];
    target.fedBy.push(input);
  }
}

export function isEmpty(node: CodeNode | undefined): boolean {
  switch (node?.kind) {
    case "literal":
      return node.type === "nothing" || /^0(\.0*)?$/.test(node.value);
    case "make":
      return node.entries.length === 0;
    case "cast":
      return isEmpty(node.value);
    case "call": {
      const name = node.callee.kind === "name" || node.callee.kind === "member" ? node.callee.name : "";
      return EMPTY_MAKERS.test(name) && (node.args.length === 0 || name === "defaultdict");
    }
    default:
      return false;
  }
}

/** What an assignment does to its target as a whole, and the value that it adds or assigns. */
export function deedOf(
  { target, value, operator }: AssignNode,
  shape: string | undefined,
  unit: Unit,
): [Deed, CodeNode | undefined] {
  if (operator === "-=" && shape === "set") return ["trim", value];
  if (operator === "|=" || (operator === "+=" && (shape === "list" || value?.kind === "make"))) return ["grow", value];
  if (operator === "+=" || operator === "-=") return [operator === "+=" ? "count" : "discount", value];
  if (operator !== "=") return ["trim", value];
  if (isEmpty(value)) return ["reset", value];
  const added = target.kind === "index" ? addedTo(target.of, value, unit) : undefined;
  if (added) return ["count", added];
  return value && value.kind !== "literal" ? deedOfValue(target, value) : ["replace", value];
}

/** `nil`, or an empty list in any spelling. */
function isNothing(node: CodeNode): boolean {
  if (node.kind === "call")
    return node.args.length === 1 && node.args.every((arg) => arg.kind === "literal" && arg.type === "nothing");
  return node.kind === "cast" ? isEmpty(node) : node.kind === "make" && node.type.name === "list" && isEmpty(node);
}

/** A value that is made from its own target changes that, and any other replaces it. */
function deedOfValue(target: CodeNode, value: CodeNode): [Deed, CodeNode | undefined] {
  const own = spelled(target);
  const parts = value.kind === "operation" ? value.parts : NONE;
  const operation = value.kind === "operation" ? value.operator : "";
  const others = parts.filter((part) => spelled(part) !== own);
  // Appending it to an empty list only copies it.
  if (operation === "append" && others.length < parts.length)
    return [others.every(isNothing) ? "read" : "grow", parts.at(-1)];
  const whole = target.kind === "index" ? spelled(target.of) : own;
  const isItself = (part: CodeNode): boolean =>
    (part.kind === "name" || part.kind === "member") && spelled(part) === whole;
  if (!contains(value, isItself)) return ["replace", value];
  if (operation === "+" || operation === "-") return [operation === "+" ? "count" : "discount", parts.at(-1)];
  // `x = x or {}` makes it only once.
  return operation === "either" ? ["read", value] : ["trim", value];
}

/** A method of a collection. Whether the receiver is one shows later, from what it refers to. */
export function recordMethod(call: CallNode, effect: MethodEffect, receiver: StaticValue, site: CodeSite): void {
  const [first, second] = call.args;
  const shape = receiver.type?.shape;
  if (shape === "counter" && (effect === "put" || effect === "get")) {
    const deed = isEmpty(first) ? "reset" : "replace";
    record(receiver.places, effect === "get" ? "read" : deed, site, { value: first });
    return;
  }
  if (effect === "add" && first?.kind === "operation" && first.operator === "-") {
    record(receiver.places, "discount", site, { value: first });
    return;
  }
  const takesKey = KEYED.includes(effect) && first !== undefined && (shape !== "list" || effect !== "drop");
  // `splice(0)` takes everything.
  const isAll = effect === "pop" && call.args.length === 1 && isEmpty(first);
  const unkeyed = effect === "drop" ? "trim" : DEEDS[effect];
  const deed = takesKey ? DEEDS[effect] : unkeyed;
  const value = takesKey ? second : call.args.at(-1);
  record(receiver.places, isAll ? "reset" : deed, site, { key: takesKey ? first : undefined, value });
  if (isAll) record(receiver.places, "each", site);
  const added = effect === "put" && call.callee.kind === "member" && addedTo(call.callee.of, second, site.routine.unit);
  const entries = receiver.places.map((place) => ({ ...place, depth: place.depth + 1 }));
  if (added) record(entries, "count", site, { value: added });
}

/** A local that is given one value stands for that. */
function expanded(node: CodeNode | undefined, unit: Unit): CodeNode | undefined {
  const local = node && unit.symbols.get(node);
  return local?.kind === "variable" && local.role === "local" && local.values?.length === 1
    ? local.values[0]?.node
    : node;
}

/** What is added, where a value is an entry of the collection plus something. */
function addedTo(collection: CodeNode, value: CodeNode | undefined, unit: Unit): CodeNode | undefined {
  const sum = expanded(value, unit);
  const before = sum?.kind === "operation" && sum.operator === "+" ? expanded(sum.parts[0], unit) : undefined;
  const isOwn = (part: CodeNode): boolean => part.kind === collection.kind && spelled(part) === spelled(collection);
  return before && sum?.kind === "operation" && contains(before, isOwn) ? sum.parts.at(-1) : undefined;
}
