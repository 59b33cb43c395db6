import { memoised, unique, uniqueBy } from "../model/collections.js";
import type { Design } from "../model/design.js";
import { named } from "../model/design.js";
import { ttlOf } from "../model/lifetimes.js";
import { UNIT_MILLISECONDS } from "../model/sql.js";
import { allSteps, resourceOf } from "../model/steps.js";
import { kill } from "./advance.js";
import { clockAt, INSTANT, passUntil } from "./clock.js";
import type { StoredRow } from "./database/types.js";
import type { Event, Move } from "./events.js";
import { isGenerated, isTime, START_TIME } from "./generated.js";
import type { Machine } from "./machine.js";
import type { Program } from "./program/types.js";
import { type Actor, actorWith, type Cell, isInFlight, SHARED, type World, worldWith } from "./world.js";

/** What happens to a run from outside: crashes, the clock, eviction. */

/** Longer than any deadline that a design sets. */
const AGES = 20 * UNIT_MILLISECONDS.year;

/** A given time that lies nearer than this is a deadline which an earlier request set. */
const LONGEST_HOLD = UNIT_MILLISECONDS.year;

export function withoutCells(world: World, isGone: (cell: Cell) => boolean): World {
  const cells = new Map([...world.cells].filter(([, cell]) => !isGone(cell)));
  return cells.size === world.cells.size ? world : worldWith(world, { cells });
}

/** The instance comes back with empty memory. Its `startup` operations are yet to run. */
export function restart(world: World, instance: number): Move {
  return { world: withoutCells(world, (cell) => cell.instance === instance), events: [{ kind: "restart", instance }] };
}

/** The actor's process dies before its next step. Shared locks stay held. */
export function crash(machine: Machine, world: World, actor: Actor): Move {
  const abandonedLocks = [...world.abandonedLocks, ...actor.locks.filter(({ instance }) => instance === SHARED)];
  const step = actor.attempt.program.instructions[actor.pc]?.step;
  const events: Event[] = [{ kind: "fault", fault: "crash", by: actor.attempt, step }];
  return { world: { ...kill(machine, world, actor, events), abandonedLocks, fault: "crash" }, events };
}

/** How often every deadline has passed. */
export function agesOf({ clock }: World): number {
  return Math.round((clock - START_TIME) / AGES);
}

export function hasTtl({ design }: Machine, resource: string): boolean {
  return ttlOf(design, resource) !== undefined;
}

/** Every deadline passes, or those within a length of time. */
export function passTime(machine: Machine, world: World, length = AGES): Move {
  const abandonedLocks = world.abandonedLocks.filter(
    ({ resource }) => (ttlOf(machine.design, resource) ?? Number.POSITIVE_INFINITY) > length,
  );
  // A wrong copy is judged by how long it lasts, so it has to be there to be seen.
  const isCopy = ({ resource }: Cell): boolean => named(machine.design.resources, resource)?.mirrors !== undefined;
  const { world: later, events } = clockAt(world, world.clock + length, isCopy);
  return { world: worldWith(later, { abandonedLocks }), events: [{ kind: "time" }, ...events] };
}

/** A `ttl` or `cap` drops the entry. The operations that this triggers are yet to run. */
export function evict(world: World, cell: Cell): Move {
  return { world: withoutCells(world, (other) => other === cell), events: [{ kind: "evict", cell }] };
}

/** The resources that it takes with `set ... if absent` and later lets go of, as one does a lock. */
const ownClaimsOf = memoised(({ instructions }: Program): string[] => {
  const steps = instructions.flatMap(({ step }) => step ?? []);
  const released = steps.flatMap((step) => (step.kind === "remove" ? step.place.resource : []));
  return steps.flatMap((step) =>
    step.kind === "set" && step.ifAbsent && released.includes(step.place.resource) ? step.place.resource : [],
  );
});

const claimedIn = memoised(({ operations }: Design): ReadonlySet<string> => {
  const steps = operations.flatMap((operation) => allSteps(operation.steps));
  return new Set(steps.flatMap((step) => (step.kind === "set" && step.ifAbsent ? step.place.resource : [])));
});

/** With the holds that it only looks at, and that another operation has taken for it. */
export function claimsOf({ design }: Machine, program: Program): string[] {
  const steps = program.instructions.flatMap(({ step }) => step ?? []);
  const takes = (name: string): boolean => steps.some((step) => step.kind === "set" && step.place.resource === name);
  const relied = steps.flatMap((step) => (step.kind === "get" ? step.place.resource : []));
  const holds = relied.filter(
    (name) => claimedIn(design).has(name) && !takes(name) && !named(design.resources, name)?.mirrors,
  );
  return unique([...ownClaimsOf(program), ...holds]);
}

/** The latest time in some rows that a hold could have given them. */
const lastDeadlineIn = memoised((rows: readonly StoredRow[]): number => {
  const times = rows.flatMap(({ values }) => Object.values(values).filter(isTime));
  return Math.max(0, ...times.filter((time) => isGenerated(time) || time < START_TIME + LONGEST_HOLD));
});

/** Beyond those that the clock will reach anyway, as delayed messages come due. */
function hasDeadlineAhead({ database: { committed }, clock, messages }: World): boolean {
  const reached = messages.reduce((latest, { dueAt }) => Math.max(latest, (dueAt ?? 0) + INSTANT), clock + 1);
  return committed.tables().some((table) => lastDeadlineIn(committed.rows(table)) > reached);
}

function expired(world: World, holder?: Actor, resource?: string): Move {
  return {
    world: worldWith(world, { fault: "expiry" }),
    events: [{ kind: "fault", fault: "expiry", resource, by: holder?.attempt }],
  };
}

/** The ways in which an actor can lose a lock or a claim that it relies on. */
function lapses(machine: Machine, world: World, actor: Actor): Move[] {
  if (actor.locks.length + world.cells.size === 0) return [];
  const locks = actor.locks
    .filter(({ resource }) => hasTtl(machine, resource))
    .map((lock) => {
      const loser = actorWith(actor, { locks: actor.locks.filter((other) => other !== lock) });
      const actors = world.actors.map((other) => (other === actor ? loser : other));
      return expired(worldWith(world, { actors }), actor, lock.resource);
    });
  const claims = claimsOf(machine, actor.attempt.program).flatMap((resource) => {
    const hasDeclaredTtl = named(machine.design.resources, resource)?.ttl !== undefined;
    const after = withoutCells(world, (cell) => hasDeclaredTtl && cell.resource === resource && !cell.expiry);
    return after === world ? [] : expired(after, actor, resource);
  });
  return [...locks, ...claims];
}

/** The clock reaches the end of one entry's own lifetime, and so of all that end before it. */
function lifetimeEnds(world: World): Move[] {
  if (world.cells.size === 0) return [];
  const mortal = [...world.cells.values()].flatMap(({ resource, expiry }) => (expiry ? { resource, ...expiry } : []));
  const uses = (resource: string) => (actor: Actor) =>
    isInFlight(actor) && actor.attempt.program.instructions.some(({ step }) => step && resourceOf(step) === resource);
  return uniqueBy(mortal, ({ at }) => String(at)).map(({ resource, at }) =>
    expired(passUntil(world, at).world, world.actors.find(uses(resource)), resource),
  );
}

/**
 * The ways that a lock, claim or deadline can run out now. With `atRest` only a deadline can, and only between
 * actors; without it, only while an actor is under way.
 */
export function expiries(machine: Machine, world: World, atRest: boolean): Move[] {
  const running = world.actors.filter(isInFlight);
  const isMoment = atRest ? running.length === 0 : running.length > 0;
  if (!isMoment) return [];
  const stored = hasDeadlineAhead(world) ? [expired(passTime(machine, world).world)] : [];
  const deadlines = [...lifetimeEnds(world), ...stored];
  return atRest ? deadlines : [...deadlines, ...running.flatMap((actor) => lapses(machine, world, actor))];
}
