/** One step back from a variable: to what it is assigned, filled with or passed. */
import { isEmpty } from "../../facts/accesses.js";
import { carriesRequest } from "../../facts/callbacks.js";
import {
  type CodeRoutine,
  type Edge,
  framesOf,
  hostOf,
  type Variable,
  type VariableAccess,
} from "../../facts/program.js";
import { NONE } from "../../nodes.js";
import { endAt, type KeyLead, lost, MOST_WAYS, type Tracing, toNode } from "./leads.js";
import { argumentOf, fillerOf, waitsInLoop } from "./sources.js";
import { blurred, ITEM, into, isInside, KEY, type KeyTrail, START, taken, viaName, viaWhole } from "./trail.js";

const COMPOSES = ["text", "+", "tuple"];

/** It goes up by a fixed step for as long as the program runs. */
function isSerial({ role }: Variable, { value, site }: VariableAccess): boolean {
  return (
    value?.kind === "literal" &&
    (role !== "local" || framesOf(site).some((frame) => frame.kind === "loop" && frame.endless))
  );
}

/** What is put into it after it is made. */
export function changesOf(variable: Variable, trail: KeyTrail, { phases }: Tracing): KeyLead[] {
  const isLocal = variable.role === "local";
  const isChange = ({ does, guess, depth, site: { routine } }: VariableAccess): boolean => {
    if (guess === "among" || depth) return false;
    if (does === "count") return !trail.path.length;
    return does === "grow"
      ? isInside(trail)
      : does === "replace" && !isLocal && !!routine.func && !routine.func.isConstructor;
  };
  return (variable.accesses ?? NONE)
    .filter(isChange)
    .slice(0, MOST_WAYS)
    .map((access) => {
      const { does, key, value, site } = access;
      const { unit } = site.routine;
      if (does === "count")
        return isSerial(variable, access) ? endAt({ ...trail, isKept: false }, "fresh", unit, site.line) : lost(trail);
      if (phases.isOnlyAtLaunch(site)) return endAt(trail, "configuration", unit, site.line);
      const next = { ...(does === "grow" ? taken(trail) : trail), entered: isLocal ? trail.entered : undefined };
      return toNode(does === "grow" && (trail.path[0] === KEY || !value) ? key?.node : value, unit, next);
    });
}

function ofLoop(
  { node, unit, gives }: NonNullable<Variable["iterates"]>,
  line: number,
  trail: KeyTrail,
  { facts }: Tracing,
): KeyLead[] {
  const { type } = facts.values.of(node, unit);
  if (type?.name === "channel" || waitsInLoop(node, unit)) return [endAt(trail, "message", unit, line)];
  if (gives === "keys" && type?.shape === "list" && unit.language.folderScoped) return [];
  // Python goes through a dictionary by its keys.
  const isByKey = gives === "keys" || (type?.shape === "map" && node.kind !== "call" && !unit.language.blockScoped);
  return [toNode(node, unit, into(trail, isByKey ? KEY : ITEM))];
}

/** Whether code that was not read is taken to call it too. */
function isOpen(parameter: Variable, routine: CodeRoutine, calls: readonly Edge[], { named }: KeyTrail): boolean {
  if (calls.every(({ isGuess }) => isGuess)) return !calls.length || !!named.isPassing;
  // Constants from an example in the same file say nothing of what other callers give.
  const isExample = ({ call, site }: Edge): boolean =>
    site.routine.unit === routine.unit && !!call && argumentOf(call, parameter)?.kind === "literal";
  return named.range !== "unknown" && !routine.func?.isPrivate && calls.every(isExample);
}

function ofArgument(
  parameter: Variable,
  { call, site, isGuess }: Edge,
  trail: KeyTrail,
  { phases }: Tracing,
): KeyLead[] {
  const { unit } = site.routine;
  // What start-up gives, it gives once.
  if (!isGuess && phases.isOnlyAtLaunch(site)) return [endAt(trail, "configuration", unit, site.line)];
  const given = call && argumentOf(call, parameter);
  const isLeftOut = !given && !isGuess && !call?.named.some(({ name }) => name === "...");
  return isLeftOut ? [] : [toNode(given, unit, { ...trail, entered: undefined, isUnsure: trail.isUnsure || isGuess })];
}

function ofParameter(parameter: Variable, trail: KeyTrail, tracing: Tracing): KeyLead[] {
  const { routine, unit, name, line } = parameter;
  const { entered } = trail;
  if (!routine?.func || routine.self === parameter || hostOf(routine) !== routine) return [lost(trail)];
  if (entered?.routine === routine) {
    const given = argumentOf(entered.call, parameter);
    return given ? [toNode(given, entered.unit, { ...trail, entered: entered.outer })] : [];
  }
  if (carriesRequest(routine.func, name)) return [endAt(trail, "request", unit, line)];
  const all = routine.callers.filter(({ call, site }) => call && site.routine !== routine);
  const calls = all.every(({ isGuess }) => isGuess) ? all : all.filter(({ isGuess }) => !isGuess);
  const outside = routine.func.isConstructor && !trail.named.isPassingId ? "configuration" : "caller";
  return [
    ...(routine.callers.some(({ how }) => how === "event") ? [endAt(trail, "message", unit, line)] : []),
    ...(tracing.phases.entriesOfCycles.has(routine) || isOpen(parameter, routine, calls, trail)
      ? [endAt(trail, outside, unit, line)]
      : []),
    ...calls.slice(0, MOST_WAYS).flatMap((edge) => ofArgument(parameter, edge, trail, tracing)),
  ];
}

/** The trail once it has taken in the variable's name, and whether the program keeps things there. */
function through({ role, name, values = [] }: Variable, trail: KeyTrail): KeyTrail {
  // A key that is put together has as many values as its widest part, whatever it is called.
  const isComposed = values.some(({ node }) => node.kind === "operation" && COMPOSES.includes(node.operator));
  if (role === "result") return isComposed ? { ...trail, named: START.named, whole: trail.named } : trail;
  const named = role === "field" && !isInside(trail) ? trail : (isComposed ? viaWhole : viaName)(trail, name);
  return (role === "module" || role === "field") && trail.path.length ? { ...named, isKept: true } : named;
}

export function leadsOfVariable(variable: Variable, given: KeyTrail, tracing: Tracing): KeyLead[] {
  const { role, unit, line, iterates, values = [] } = variable;
  const trail = through(variable, given);
  if (iterates) return ofLoop(iterates, line, trail, tracing);
  const changes = changesOf(variable, trail, tracing);
  const isOwnField = role === "field" && variable.owner === tracing.home && !trail.entered;
  // What the process or the collection's owner is given once is one key, whatever it is called.
  const isSetOnce = !changes.length && !trail.path.some((part) => part === ITEM || part === KEY);
  if (isSetOnce && (isOwnField || role === "module"))
    return [endAt(isOwnField ? START : trail, "configuration", unit, line)];
  const isFilled = changes.length > 0 && isInside(trail);
  const assigned = values.slice(0, MOST_WAYS).filter(({ node }) => !isFilled || !isEmpty(node));
  const leads = [...changes, ...assigned.map((each) => toNode(each.node, each.unit, trail))];
  if (role === "parameter") return [...leads, ...ofParameter(variable, trail, tracing)];
  const filler = role === "local" ? fillerOf(variable) : undefined;
  if (filler) return [...leads, toNode(filler, unit, blurred(trail))];
  return leads.length ? leads : [lost(trail)];
}
