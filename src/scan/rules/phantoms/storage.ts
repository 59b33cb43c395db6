import type { CodeRoutine, Store, Variable, VariableAccess } from "../../facts/program.js";
import type { MemoryPiece } from "../../map/memory.js";
import { calleesOf, flowOf, storesAmong, travels } from "../../map/reach.js";
import { lastName, textOf } from "../../nodes.js";
import { Vocabulary } from "../../words.js";

const STEPS = 8;
const MOST_CALLERS = 8;
const LOADS = new Vocabulary("load restore hydrate rehydrate replay recover reload sync seed warm import");
const SAVES = new Vocabulary("save persist");

export function isDurable({ place }: Store): boolean {
  return place !== "service";
}

export function overwrites({ call, place }: Store): boolean {
  return (
    place === "database" && /^(update|upsert)/i.test(call.args.map(textOf).find(Boolean)?.trim() ?? lastName(call))
  );
}

/** The write that its value goes to, by a short way. */
export function storeOf({ variable }: MemoryPiece): Store | undefined {
  const isPassing = ({ role, owner }: Variable): boolean => role !== "module" && !owner?.methods.size;
  return storesAmong(flowOf([variable], "feeds", 5, isPassing)).find(isDurable);
}

/** The variables that hold the record which it is a field of, and so carry it wherever they go. */
function wholesOf({ owner }: Variable, depth = 2): Variable[] {
  const keepers = owner && !owner.declared && depth > 0 ? owner.keepers.slice(0, MOST_CALLERS) : [];
  return keepers.flatMap(({ variable }) => [variable, ...wholesOf(variable, depth - 1)]);
}

export function isStored({ variable, holders }: MemoryPiece): boolean {
  const reached = [...flowOf([...holders.map((place) => place.variable), ...wholesOf(variable)], "feeds", STEPS)];
  return (
    travels(variable.owner, "isStored") ||
    reached.some(({ store, owner }) => store ?? (owner?.methods.size ? owner.isStored : travels(owner, "isStored")))
  );
}

function isLoading({ name, callers }: CodeRoutine, depth: number): boolean {
  return (
    LOADS.isIn(name) ||
    (depth > 0 && callers.slice(0, MOST_CALLERS).some(({ site }) => isLoading(site.routine, depth - 1)))
  );
}

export function isLoaded({ variable, accesses, shape }: MemoryPiece): boolean {
  // What is added to a total may rest on something stored, as on a price, and that restores nothing.
  const isOnlyAddedTo =
    shape === "counter" &&
    !!variable.owner?.methods.size &&
    !!variable.values?.every(({ node }) => node.kind === "literal") &&
    !accesses.some(
      ({ does, site }) =>
        does === "count" && (isLoading(site.routine, 2) || site.routine.stores.some(({ writes }) => !writes)),
    );
  const sources = isOnlyAddedTo ? [] : [...flowOf([variable, ...wholesOf(variable)], "fedBy", STEPS)];
  // Whatever sets a total outright, or adds to it as it loads, may be restoring it.
  const isSet = accesses.some(
    ({ does, value, site }) =>
      value?.kind !== "literal" && (does === "replace" || (does === "count" && LOADS.starts(site.routine.name))),
  );
  const isGiven = variable.values?.some(({ node }) => node.kind === "name" || node.kind === "member");
  const isRefilled = variable.owner?.keepers
    .slice(0, MOST_CALLERS)
    .some((keeper) =>
      keeper.variable.accesses?.some(({ does, site }) => does === "grow" && LOADS.isIn(site.routine.name)),
    );
  return (
    isSet ||
    !!isRefilled ||
    !!isGiven ||
    travels(variable.owner, "isLoaded") ||
    sources.some(({ store, owner }) => store ?? owner?.isLoaded)
  );
}

/** Its entries go to storage, or a function that is there to load fills it. */
export function isSavedOrFilled(piece: MemoryPiece): boolean {
  const { accesses, variable } = piece;
  const isCarried = ({ does, site, value, depth }: VariableAccess): boolean =>
    isLoading(site.routine, 0) ||
    SAVES.isIn(site.routine.name) ||
    (does === "replace" && !depth && value?.kind === "call");
  const isRead = storesAmong(flowOf([variable], "fedBy", 3)).some(isDurable);
  const isWritten = storesAmong(flowOf([variable], "feeds", 3)).some(isDurable);
  return isRead || isWritten || accesses.some(isCarried) || travels(variable.owner, "isStored");
}

/** It goes to storage or is given from outside, or a function that changes it uses storage or is there to load it. */
export function isBacked(piece: MemoryPiece): boolean {
  const { accesses, variable } = piece;
  const isGiven = variable.values?.some(({ node }) => node.kind === "name" || node.kind === "member");
  const isCarried = travels(variable.owner, "isStored") || travels(variable.owner, "isLoaded");
  if (isGiven || isCarried || storeOf(piece) || (wholesOf(variable).length > 0 && isStored(piece))) return true;
  const writers = new Set(
    accesses
      .filter(({ does, guess }) => ["grow", "count", "replace"].includes(does) && guess !== "among")
      .map(({ site }) => site.routine),
  );
  const usesStorage = (routine: CodeRoutine): boolean =>
    [...calleesOf(routine, 2)].some(({ stores, name }) => stores.some(isDurable) || SAVES.isIn(name));
  return [...writers].some(
    (routine) =>
      LOADS.isIn(routine.name) ||
      usesStorage(routine) ||
      routine.callers.slice(0, MOST_CALLERS).some(({ site: { routine: caller } }) => LOADS.isIn(caller.name)),
  );
}
