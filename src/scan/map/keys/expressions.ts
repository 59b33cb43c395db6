/** One step back from an expression. */
import type { CodeNode, IndexNode, MakeNode, MemberNode, OperationNode } from "../../code.js";
import type { Unit, Variable } from "../../facts/program.js";
import { lastName, namesAlong, partsOf } from "../../nodes.js";
import { leadsOfCall } from "./calls.js";
import { endAt, type KeyLead, lost, MOST_WAYS, type Tracing, toNode, toVariable } from "./leads.js";
import { SETTINGS } from "./ranges.js";
import { isEnumerated } from "./sources.js";
import { blurred, ITEM, into, isInside, KEY, type KeyTrail, taken, viaMember, viaName } from "./trail.js";

const CONSTANT = /^[A-Z][A-Z_\d]{2,}$/;

/** Of a record or a collection that is written out, only the part that is asked for counts. */
function ofLiteral({ entries, type }: MakeNode, unit: Unit, trail: KeyTrail): KeyLead[] {
  const [wanted] = trail.path;
  const isField = wanted !== undefined && !isInside(trail);
  const asked = isField ? entries.filter(({ name }) => name === wanted || name === "...") : entries.slice(0, MOST_WAYS);
  // What starts empty may be filled out of sight.
  if (asked.length === 0) return [lost(trail)];
  return asked.flatMap(({ name, key, value }) => {
    if (value.kind === "loop") return toNode(value.over, unit, into(blurred(trail), ITEM));
    if (name === "...") return toNode(value, unit, trail);
    const part = wanted === KEY && type.name !== "set" ? key : value;
    return part ? toNode(part, unit, taken(trail)) : [];
  });
}

function ofMember(
  node: MemberNode,
  field: Variable | undefined,
  unit: Unit,
  given: KeyTrail,
  { facts }: Tracing,
): KeyLead[] {
  const of = facts.values.of(node.of, unit);
  const trail = viaMember(given, node, of.type?.name ?? "");
  const names = namesAlong(trail.path.length ? node : node.of);
  // Flask's request is a name that is imported.
  if (of.module && names[0] === "request") return [endAt(into(trail, node.name), "request", unit, node.line)];
  const isSetting = !trail.named.isPassingId && names.some((each) => SETTINGS.isIn(each));
  if (isSetting || of.module) return [endAt(trail, "configuration", unit, node.line)];
  if (of.owner || of.places.some(({ variable }) => variable.routine?.self === variable))
    return [toVariable(field, trail)];
  const whole = toNode(node.of, unit, into(trail, node.name));
  return field ? [{ kind: "changes", variable: field, trail: { ...trail, isKept: true } }, whole] : [whole];
}

function ofIndex({ of, key, line }: IndexNode, unit: Unit, trail: KeyTrail, tracing: Tracing): KeyLead[] {
  if (key?.kind !== "literal" || key.type !== "text") return [toNode(of, unit, key ? into(trail, ITEM) : trail)];
  return ofMember({ kind: "member", of, name: key.value, line }, undefined, unit, trail, tracing);
}

function ofOperation({ operator, parts }: OperationNode, unit: Unit, trail: KeyTrail): KeyLead[] {
  const [first] = parts;
  if (operator === "receive") return [endAt(trail, "message", unit, first && "line" in first ? first.line : 0)];
  if (operator === "outcome" || !first) return [lost(trail)];
  return operator === "test" || operator === "%" ? [] : parts.map((part) => toNode(part, unit, trail));
}

/** What has only a few values by its type gives no lead. */
export function leadsOfExpression(node: CodeNode, unit: Unit, given: KeyTrail, tracing: Tracing): KeyLead[] {
  if (node.kind === "literal") return [endAt(given, "configuration", unit, node.line)];
  const { type, places, owner, routines } = tracing.facts.values.of(node, unit);
  const isCode = node.kind === "function" || (routines && !places.length && node.kind === "name");
  if (isEnumerated(type) || owner || isCode) return [];
  const trail = type?.owner?.declared && given.path.length ? viaName(given, type.name) : given;
  const variable = places[0]?.depth === 0 && places[0].guess !== "among" ? places[0].variable : undefined;
  if (variable && (node.kind === "name" || variable.role === "module")) return [toVariable(variable, trail)];
  switch (node.kind) {
    case "name":
      return CONSTANT.test(node.name) ? [] : [lost(viaName(trail, lastName(node)))];
    case "member":
      return ofMember(node, variable, unit, trail, tracing);
    case "index":
      return ofIndex(node, unit, trail, tracing);
    case "call":
      return leadsOfCall(node, unit, trail, tracing);
    case "make":
      return ofLiteral(node, unit, trail);
    case "operation":
      return ofOperation(node, unit, trail);
    default:
      return (node.kind === "assign" ? [node.target] : partsOf(node)).map((part) => toNode(part, unit, trail));
  }
}
