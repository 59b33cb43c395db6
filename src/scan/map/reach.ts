import type { CodeRoutine, Owner, Store, Variable } from "../facts/program.js";

const MOST_VARIABLES = 3000;

/** The variables that a value reaches, or comes from, in so many steps. `passes` says which of them it goes on through. */
export function flowOf(
  starts: readonly Variable[],
  way: "feeds" | "fedBy",
  steps: number,
  passes: (variable: Variable) => boolean = () => true,
): Set<Variable> {
  const found = new Set(starts);
  let level = starts;
  for (let step = 0; step < steps && found.size < MOST_VARIABLES; step++) {
    const next = level
      .flatMap((variable) => variable[way] ?? [])
      .filter((variable) => !found.has(variable) && found.add(variable));
    level = next.filter(passes);
  }
  return found;
}

export function storesAmong(variables: Iterable<Variable>): Store[] {
  return [...variables].flatMap(({ store }) => store ?? []);
}

/** Whether an object goes to storage whole, or comes from it: by itself, or inside another. */
export function travels(owner: Owner | undefined, way: "isStored" | "isLoaded", depth = 2): boolean {
  if (!owner || owner[way]) return !!owner;
  return depth > 0 && owner.keepers.slice(0, 20).some(({ variable }) => travels(variable.owner, way, depth - 1));
}

/** A function, and what it calls in so many steps. */
export function calleesOf(routine: CodeRoutine, depth: number): Set<CodeRoutine> {
  const found = new Set([routine]);
  let level = [routine];
  for (let step = 0; step < depth; step++) {
    level = level
      .flatMap(({ calls }) => calls.map(({ callee }) => callee))
      .filter((callee) => !found.has(callee) && found.add(callee));
  }
  return found;
}

/** A write to storage that a function makes, itself or through what it calls. */
export function writeIn(routine: CodeRoutine, depth = 3): Store | undefined {
  for (const { stores } of calleesOf(routine, depth)) {
    const write = stores.find(({ writes }) => writes);
    if (write) return write;
  }
  return undefined;
}
