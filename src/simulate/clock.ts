import type { Move } from "./events.js";
import type { Turn } from "./turn.js";
import type { Actor, Cell, World } from "./world.js";

/**
 * Time stands still between deadlines, apart from a moment for each attempt that sets one. So of two equal waits the
 * one that began first ends first, and all that one attempt does happens at one time.
 */

const MOMENT = 2;
/** An attempt whose time is older than this has seen a deadline pass. */
const STALE = 100;

/** The time at which a wait that the running step begins is over. */
export function deadlineAfter(turn: Turn, wait: number): number {
  const { world } = turn;
  const own = Math.floor(turn.now());
  const from = world.clock - own > STALE ? world.clock : own;
  world.clock = Math.max(world.clock, from + MOMENT);
  return from + wait + 1;
}

function hasExpired({ expiry }: Cell, clock: number): boolean {
  return expiry !== undefined && expiry.at <= clock;
}

/** The clock at a later time, without the entries whose lifetime has ended by then. */
export function clockAt(world: World, clock: number): Move {
  const gone = [...world.cells.values()].filter((cell) => hasExpired(cell, clock));
  const cells =
    gone.length > 0 ? new Map([...world.cells].filter(([, cell]) => !hasExpired(cell, clock))) : world.cells;
  return { world: { ...world, clock, cells }, events: gone.map((cell) => ({ kind: "expired", cell })) };
}

/** The same for a deadline that passes while work is under way. A transaction keeps the time at which it began. */
export function passUntil(world: World, deadline: number): Move {
  const { world: later, events } = clockAt(world, Math.max(world.clock, deadline));
  const woken = (actor: Actor): Actor =>
    actor.now === undefined || actor.transaction ? actor : { ...actor, now: undefined };
  return { world: { ...later, actors: later.actors.map(woken) }, events };
}
