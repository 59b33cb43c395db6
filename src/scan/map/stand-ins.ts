/** A class that keeps in memory what another one of its interface keeps in storage. */
import type { CodeRoutine, Owner, VariableAccess } from "../facts/program.js";
import { NONE } from "../nodes.js";
import { calleesOf } from "./reach.js";

const MOST_CALLERS = 8;
const MOST_ACCESSES = 40;

/** The methods that do its job in other classes: those with the same base, and those that the same call may reach. */
function alternativesOf({ owner, name, callers }: CodeRoutine): CodeRoutine[] {
  const ofBases = (owner?.bases ?? NONE).flatMap(({ heirs }) =>
    heirs.flatMap(({ methods }) => methods.get(name) ?? []),
  );
  const ofCalls = callers
    .filter(({ call, isGuess }) => call && !isGuess)
    .slice(0, MOST_CALLERS)
    .flatMap(({ call, site }) => site.routine.calls.filter((edge) => edge.call === call).map(({ callee }) => callee));
  return [...ofBases, ...ofCalls].filter((other) => other.owner !== owner);
}

function usesStorage(routine: CodeRoutine): boolean {
  return [...calleesOf(routine, 1)].some(({ stores }) => stores.some(({ place }) => place !== "service"));
}

/** The class that uses storage both where this one fills the collection, and where it only reads that. */
export function durableTwinOf(accesses: readonly VariableAccess[]): Owner | undefined {
  const routinesOf = (wanted: boolean): CodeRoutine[] =>
    accesses.slice(0, MOST_ACCESSES).flatMap(({ does, site }) => ((does === "grow") === wanted ? [site.routine] : []));
  const twinsOf = (routines: readonly CodeRoutine[]): Owner[] =>
    [...new Set(routines)]
      .filter((routine) => !usesStorage(routine))
      .flatMap(alternativesOf)
      .flatMap((other) => (other.owner && !other.func?.isConstructor && usesStorage(other) ? [other.owner] : []));
  const writers = routinesOf(true);
  const [writing, reading] = [twinsOf(writers), twinsOf(routinesOf(false).filter((each) => !writers.includes(each)))];
  return writing.find((twin) => reading.includes(twin));
}
