import { createMachine } from "xstate";
import { getAdjacencyMap } from "xstate/graph";
import { groupBy, remembered, unique } from "../../model/collections.js";

interface StateMove {
  readonly from: string;
  readonly to: string;
}

/** Each state that was reached, nearest first, with the state before it on a shortest path. */
export type ReachedStates = ReadonlyMap<string, string | undefined>;

const START = "start";

/**
 * Explores the moves as an XState machine, with one event for each target so that guards hide nothing. States get
 * keys of our own, since XState gives a meaning to dots and `#` in a name.
 */
function explored(starts: readonly string[], moves: readonly StateMove[]): ReachedStates {
  const names = unique([...starts, ...moves.flatMap(({ from, to }) => [from, to])]);
  const keys = new Map(names.map((name, index) => [name, `s${index}`]));
  const nameOf = new Map(names.map((name) => [keys.get(name), name]));
  const leadingTo = (targets: readonly string[]): { on: Record<string, string> } => ({
    on: Object.fromEntries(targets.map((name) => [keys.get(name), keys.get(name)])),
  });
  const outgoing = groupBy(moves, (move) => move.from);
  const states = names.map((name) => [keys.get(name), leadingTo(outgoing.get(name)?.map(({ to }) => to) ?? [])]);
  const machine = createMachine({
    initial: START,
    states: { [START]: leadingTo(starts), ...Object.fromEntries(states) },
  });

  const adjacency = getAdjacencyMap(machine, { serializeState: (snapshot) => String(snapshot.value) });
  const reached = new Map<string, string | undefined>();
  for (const [key, { transitions }] of Object.entries(adjacency)) {
    for (const { event } of Object.values<{ event: { type: string } }>(transitions)) {
      const target = nameOf.get(event.type);
      if (target !== undefined && !reached.has(target)) reached.set(target, nameOf.get(key));
    }
  }
  return reached;
}

/** Many tables have the same lifecycle, and a machine takes long to set up. */
const known = new Map<string, ReachedStates>();
const MOST_KNOWN = 200;

export function reach(starts: readonly string[], moves: readonly StateMove[]): ReachedStates {
  if (known.size >= MOST_KNOWN) known.clear();
  const key = JSON.stringify([starts, moves.map(({ from, to }) => [from, to])]);
  return remembered(known, key, () => explored(starts, moves));
}

/** The states from a start to `state`. */
export function pathTo(state: string, reached: ReachedStates): string[] {
  const path: string[] = [];
  for (let at: string | undefined = state; at !== undefined; at = reached.get(at)) path.push(at);
  return path.reverse();
}
