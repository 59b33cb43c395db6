/** One step back from the result of a call. */
import type { CallNode, CodeNode } from "../../code.js";
import { inherited, type Owner, type StaticValue, type Unit } from "../../facts/program.js";
import { isCollection } from "../../facts/types.js";
import { lastName, NONE } from "../../nodes.js";
import { endAt, type KeyLead, lost, type Tracing, toNode, toVariable } from "./leads.js";
import { sourceOfCall, waitsInLoop } from "./sources.js";
import { blurred, ITEM, into, isInside, KEY, type KeyTrail, taken, viaName, viaWhole } from "./trail.js";

/** `header.get("x-user")` is named by its argument. */
const GETS_BY_NAME = /^get|param|header|query|value/i;
const MOST_CALLEES = 3;

/** The program keeps it, so it may answer from state of its own. */
function isKeptObject({ type, places }: StaticValue): boolean {
  if (/^str(ing)?$/.test(type?.name ?? "")) return false;
  return places.some(
    ({ variable }) =>
      variable.role === "module" ||
      (variable.role === "field" && !!variable.owner?.methods.size) ||
      variable.routine?.self === variable,
  );
}

/** Code that was not read either looks its answer up, or works it out from what it is given. */
function ofUnread(
  call: CallNode,
  on: CodeNode | undefined,
  unit: Unit,
  trail: KeyTrail,
  { facts }: Tracing,
): KeyLead[] {
  if (waitsInLoop(call, unit)) return [endAt(trail, "message", unit, call.line)];
  if ((on && isKeptObject(facts.values.of(on, unit))) || (call.isAwaited && call.args.length > 0))
    return [endAt(trail, "lookup", unit, call.line)];
  const inputs = [...(on ? [on] : NONE), ...call.args, ...call.named.map(({ value }) => value)];
  if (inputs.every(({ kind }) => kind === "literal")) return [lost(trail)];
  return inputs.map((input) => {
    const callback = input.kind === "function" ? unit.symbols.get(input) : undefined;
    // What a callback returns is the result, or an item of it.
    if (callback?.kind === "routine") return toVariable(callback.result, isInside(trail) ? taken(trail) : trail);
    return toNode(input, unit, isInside(trail) || !trail.path.length ? trail : blurred(trail));
  });
}

/** A field of a new object. */
function ofCreation(call: CallNode, owner: Owner, unit: Unit, trail: KeyTrail): KeyLead {
  const [wanted = ""] = trail.path;
  const routine = inherited(owner, ({ methods }) => [...methods.values()].find(({ func }) => func?.isConstructor));
  const field = inherited(owner, ({ fields }) => fields.get(wanted));
  const given = routine ? undefined : call.named.find(({ name }) => name === wanted)?.value;
  if (given || !field?.values) return toNode(given, unit, taken(trail));
  return toVariable(field, { ...taken(trail), entered: routine && { call, unit, routine, outer: trail.entered } });
}

function ofCollection(
  call: CallNode,
  on: CodeNode,
  unit: Unit,
  trail: KeyTrail,
  { facts }: Tracing,
): KeyLead | undefined {
  const name = lastName(call);
  const effect = unit.language.effects.get(name);
  if (effect === "values" || name === "filter")
    return toNode(on, unit, name === "keys" ? into(taken(trail), KEY) : trail);
  const givesItem = effect && effect !== "each" && isCollection(facts.values.of(on, unit).type?.shape);
  return givesItem ? toNode(on, unit, into(trail, ITEM)) : undefined;
}

export function leadsOfCall(call: CallNode, unit: Unit, trail: KeyTrail, tracing: Tracing): KeyLead[] {
  const [{ callee, args, line }, name] = [call, lastName(call)];
  const { routines = NONE, isGuess, owner, module } = tracing.facts.values.of(callee, unit);
  const on = callee.kind === "member" && !module ? callee.of : undefined;
  const known = routines.filter(({ result }) => result?.values?.length && (!isGuess || routines.length === 1));
  const [first] = args;
  if (on && first?.kind === "literal" && first.type === "text" && !known.length && GETS_BY_NAME.test(name))
    return [toNode({ kind: "index", of: on, key: first, line }, unit, trail)];
  // The verb of a library's method says nothing, unless it names what it gives.
  const named =
    on && first && !routines.length ? viaWhole(trail, name) : viaName(trail, name, first ? "" : lastName(on));
  const source = sourceOfCall(call, unit, tracing.facts);
  if (source) return [endAt(named, source, unit, line)];
  if (owner && trail.path.length) return [ofCreation(call, owner, unit, trail)];
  const results = known.slice(0, MOST_CALLEES).map((routine) =>
    toVariable(routine.result, {
      ...named,
      entered: { call, unit, routine, outer: trail.entered },
      isUnsure: trail.isUnsure || isGuess,
    }),
  );
  if (results.length && !isGuess) return results;
  const entry = on && !results.length ? ofCollection(call, on, unit, trail, tracing) : undefined;
  return entry ? [entry] : [...results, ...ofUnread(call, on, unit, named, tracing)];
}
