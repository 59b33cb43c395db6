import { named } from "../model/design.js";
import { UNIT_MILLISECONDS } from "../model/sql.js";
import { kill } from "./advance.js";
import type { Move } from "./events.js";
import { isGenerated, isTime, START_TIME } from "./generated.js";
import type { Machine } from "./machine.js";
import { type Actor, type Cell, isInFlight, SHARED, type World } from "./world.js";

/** What happens to a run from outside: crashes, the clock, eviction. */

/** Longer than any deadline that a design sets. */
const AGES = 20 * UNIT_MILLISECONDS.year;

export function withoutCells(world: World, isGone: (cell: Cell) => boolean): World {
  const cells = new Map([...world.cells].filter(([, cell]) => !isGone(cell)));
  return cells.size === world.cells.size ? world : { ...world, cells };
}

/** The instance comes back with empty memory. Its `startup` operations are yet to run. */
export function restart(world: World, instance: number): Move {
  return { world: withoutCells(world, (cell) => cell.instance === instance), events: [{ kind: "restart", instance }] };
}

/** The actor's process dies before its next step. Shared locks stay held. */
export function crash(machine: Machine, world: World, actor: Actor): Move {
  const abandonedLocks = [...world.abandonedLocks, ...actor.locks.filter(({ instance }) => instance === SHARED)];
  const step = actor.attempt.program.instructions[actor.pc]?.step;
  return {
    world: { ...kill(machine, world, actor), abandonedLocks, fault: "crash" },
    events: [{ kind: "fault", fault: "crash", by: actor.attempt, step }],
  };
}

/** How often every deadline has passed. */
export function agesOf({ clock }: World): number {
  return Math.round((clock - START_TIME) / AGES);
}

/** Every deadline passes. */
export function passTime(machine: Machine, world: World): Move {
  const lasts = ({ resource }: { resource: string }): boolean =>
    named(machine.design.resources, resource)?.ttl === undefined;
  return {
    world: { ...world, clock: world.clock + AGES, abandonedLocks: world.abandonedLocks.filter(lasts) },
    events: [{ kind: "time" }],
  };
}

/** A `ttl` or `cap` drops the entry. The operations that this triggers are yet to run. */
export function evict(world: World, cell: Cell): Move {
  return { world: withoutCells(world, (other) => other === cell), events: [{ kind: "evict", cell }] };
}

/** Whether a step takes the resource with `set ... if absent` and later lets go of it, as one does a lock. */
function claimsOf({ attempt }: Actor): string[] {
  const steps = attempt.program.instructions.flatMap(({ step }) => step ?? []);
  const released = steps.flatMap((step) => (step.kind === "remove" ? step.place.resource : []));
  return steps.flatMap((step) =>
    step.kind === "set" && step.ifAbsent && released.includes(step.place.resource) ? step.place.resource : [],
  );
}

function hasDeadlineAhead({ database: { committed }, clock }: World): boolean {
  const isAhead = (value: Cell["value"]): boolean => isTime(value) && isGenerated(value) && value > clock + 1;
  return committed
    .tables()
    .some((table) => committed.rows(table).some(({ values }) => Object.values(values).some(isAhead)));
}

/** The ways that a lock, claim or deadline can run out now. Deadlines pass between actors only when `atRest`. */
export function expiries(machine: Machine, world: World, atRest: boolean): Move[] {
  const expires = (resource: string): boolean => named(machine.design.resources, resource)?.ttl !== undefined;
  const struck = (after: World, holder?: Actor, resource?: string): Move => ({
    world: { ...after, fault: "expiry" },
    events: [{ kind: "fault", fault: "expiry", resource, by: holder?.attempt }],
  });
  const running = world.actors.filter(isInFlight);
  const deadlines =
    running.length > 0 !== atRest && hasDeadlineAhead(world) ? [struck(passTime(machine, world).world)] : [];
  if (atRest) return deadlines;
  const lapses = running.flatMap((actor) => [
    ...actor.locks
      .filter(({ resource }) => expires(resource))
      .map((lock) => {
        const loser = { ...actor, locks: actor.locks.filter((other) => other !== lock) };
        return struck(
          { ...world, actors: world.actors.map((other) => (other === actor ? loser : other)) },
          actor,
          lock.resource,
        );
      }),
    ...claimsOf(actor)
      .filter(expires)
      .map((resource) =>
        struck(
          withoutCells(world, (cell) => cell.resource === resource),
          actor,
          resource,
        ),
      )
      .filter((move) => move.world.cells !== world.cells),
  ]);
  return [...deadlines, ...lapses];
}
