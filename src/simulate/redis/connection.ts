import type { Value } from "../../model/sql.js";
import type { Turn } from "../turn.js";
import { actorWith, type Cell, type Cells, SHARED } from "../world.js";

/** What Redis keeps for a connection: its watches and its queued commands. They are among its actor's own cells. */

const WATCH = "\u0000watch";
const QUEUE = "\u0000queue";

/** A command between MULTI and EXEC, with its arguments as they were then. */
export interface Queued {
  /** Its place among the commands of its program. */
  readonly index: number;
  readonly values: readonly Value[];
}

function having(cells: Cells, resource: string, key: readonly Value[], value: Value): Cells {
  return new Map(cells).set(`${resource}${key[0]}`, { resource, instance: SHARED, key, value });
}

function takeAll(turn: Turn, resource: string): Cell[] {
  const all = [...turn.actor.scratch];
  turn.actor.scratch = new Map(all.filter(([, cell]) => cell.resource !== resource));
  return all.flatMap(([, cell]) => (cell.resource === resource ? cell : []));
}

/** `contents` are kept too, to tell a change that no command made: an expiry, or a plain step's. */
export function watch(turn: Turn, id: string, name: readonly Value[], contents: string): void {
  if (!turn.actor.scratch.has(WATCH + id))
    turn.actor.scratch = having(turn.actor.scratch, WATCH, [id, ...name], contents);
}

/** Any write spoils a watch, also one of the same value, and also the watcher's own. */
export function markTouched(turn: Turn, id: string): void {
  const spoiled = (cells: Cells): Cells => {
    const cell = cells.get(WATCH + id);
    return cell?.value ? having(cells, WATCH, cell.key, null) : cells;
  };
  const { actor, world } = turn;
  actor.scratch = spoiled(actor.scratch);
  if (!world.actors.some(({ scratch }) => scratch.has(WATCH + id))) return;
  world.actors = world.actors.map((other) => {
    const scratch = spoiled(other.scratch);
    return scratch === other.scratch ? other : actorWith(other, { scratch });
  });
}

/** Ends the watches. True when none of their keys has changed. */
export function endWatches(turn: Turn, contentsOf: (name: readonly Value[]) => string): boolean {
  return takeAll(turn, WATCH).every(({ key, value }) => value === contentsOf(key.slice(1)));
}

export function enqueue(turn: Turn, queued: Queued): void {
  const { scratch } = turn.actor;
  const place = [...scratch.values()].filter(({ resource }) => resource === QUEUE).length;
  turn.actor.scratch = having(scratch, QUEUE, [place], JSON.stringify(queued));
}

export function takeQueue(turn: Turn): Queued[] {
  return takeAll(turn, QUEUE).map(({ value }) => JSON.parse(String(value)));
}
