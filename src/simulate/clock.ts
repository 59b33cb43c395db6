import { timersOf } from "../model/queues.js";
import type { Move } from "./events.js";
import type { Turn } from "./turn.js";
import { type Actor, actorWith, type Cell, isInFlight, type World, worldWith } from "./world.js";

/**
 * Time stands still between deadlines, apart from a moment for each attempt that sets one. So of two equal waits the
 * one that began first ends first, and all that one attempt does happens at one time.
 */

const MOMENT = 2;
/** Times that are nearer than this differ only by such moments. */
export const INSTANT = 100;

function ownTime(turn: Turn): number {
  const own = Math.floor(turn.now());
  return turn.world.clock - own > INSTANT ? turn.world.clock : own;
}

/** The running step sets a deadline. Whoever is under way now would have to stall to see it pass. */
export function beginWait(turn: Turn, deadline: number): number {
  const { world, actor } = turn;
  world.clock = Math.max(world.clock, ownTime(turn) + MOMENT);
  if (timersOf(turn.machine.design).length === 0) return deadline;
  const earliest = ({ stallsAt = deadline }: Actor): number => Math.min(stallsAt, deadline);
  world.actors = world.actors.map((other) =>
    isInFlight(other) ? actorWith(other, { stallsAt: earliest(other) }) : other,
  );
  actor.stallsAt = earliest(actor);
  return deadline;
}

/** The time at which a wait that the running step begins is over. Its fraction marks it as generated. */
export function deadlineAfter(turn: Turn, wait: number): number {
  return beginWait(turn, ownTime(turn) + wait + 0.5);
}

/** The clock at a later time, without the entries whose lifetime has ended by then, unless they are spared. */
export function clockAt(world: World, clock: number, isSpared?: (cell: Cell) => boolean): Move {
  const hasExpired = (cell: Cell): boolean => cell.expiry !== undefined && cell.expiry.at <= clock && !isSpared?.(cell);
  const gone = [...world.cells.values()].filter(hasExpired);
  const cells = gone.length > 0 ? new Map([...world.cells].filter(([, cell]) => !hasExpired(cell))) : world.cells;
  return { world: worldWith(world, { clock, cells }), events: gone.map((cell) => ({ kind: "expired", cell })) };
}

/** The same for a deadline that passes while work is under way. A transaction keeps the time at which it began. */
export function passUntil(world: World, deadline: number): Move {
  const { world: later, events } = clockAt(world, Math.max(world.clock, Math.ceil(deadline)));
  const woken = (actor: Actor): Actor =>
    isInFlight(actor)
      ? actorWith(actor, { now: actor.transaction ? actor.now : undefined, stallsAt: later.clock + 3 * INSTANT })
      : actor;
  return { world: worldWith(later, { actors: later.actors.map(woken) }), events };
}

/** The same, told as a wait that is over. */
export function waitUntil(world: World, deadline: number): Move {
  const { world: later, events } = passUntil(world, deadline);
  return { world: later, events: [{ kind: "due", from: world.clock, until: deadline }, ...events] };
}
