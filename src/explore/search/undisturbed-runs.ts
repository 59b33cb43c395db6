/**
 * Cartesian reduction (Gueta, Flanagan, Yahav and Sagiv). From one world each actor runs ahead for as long as it meets
 * no other's run. Only the last steps of the runs may meet, so the worlds on the way need no branches of their own.
 */
import type { Event, Move } from "../../simulate/events.js";
import { isTime } from "../../simulate/generated.js";
import { type Actor, type Effect, isInFlight, type World } from "../../simulate/world.js";
import type { Reach, Reaches } from "./reaches.js";
import { type Stride, strideOf } from "./search.js";

/** A loop that never ends has to come to a world that is known again. */
export const LONGEST_STRIDE = 24;

/** Steps that cannot let another actor move, or stop one. */
const QUIET_EVENTS = new Set<Event["kind"]>(["branch", "pass", "let", "show", "sql", "commit", "call"]);

/** What some moves of one actor touch. Calls under different keys never meet, and only a run tells the keys. */
interface Trace {
  readonly reaches: Reach[];
  readonly calls: Effect[];
}

function meet(mine: Trace, theirs: Trace): boolean {
  for (const a of mine.reaches) for (const b of theirs.reaches) if (a.meetsMove(b)) return true;
  for (const a of mine.calls) for (const b of theirs.calls) if (a.key === b.key) return true;
  return false;
}

function movesTime(event: Event): boolean {
  if (event.kind !== "commit") return false;
  return event.changes.some(({ before, after }) =>
    Object.keys(after ?? before ?? {}).some((column) => {
      const [was = null, is = null] = [before?.[column], after?.[column]];
      return was !== is && (isTime(was) || isTime(is));
    }),
  );
}

/** One of the ways to go on from a world. */
export interface Opening {
  /** Before its move. */
  readonly actor: Actor;
  readonly stride: Stride;
  /** It also stands for an identical request, whose run it would meet. */
  readonly hasTwin: boolean;
}

interface Run {
  readonly moves: Move[];
  readonly body: Trace;
  last: Trace;
  /** As its last step has left it, while it may go on. */
  actor: Actor | undefined;
}

export class UndisturbedRuns {
  constructor(
    private readonly reaches: Reaches,
    /** The actor's next stride, where it has just one. */
    private readonly strideBy: (world: World, actor: Actor) => Stride | undefined,
  ) {}

  /** Where the clock can jump, it matters when an actor starts, and what it does to entries and deadlines. */
  private isQuiet(before: World, { world, events }: Move, isClocked: boolean): boolean {
    const isQuiet = (event: Event): boolean =>
      QUIET_EVENTS.has(event.kind)
        ? !(isClocked && movesTime(event))
        : !isClocked && (event.kind === "start" || event.kind === "get" || event.kind === "write");
    return world.ticks === before.ticks && world.tokens === before.tokens && events.every(isQuiet);
  }

  /** Gives what the stride touches, and the actor after it if the run may go on from there. */
  private follow(from: World, first: Actor, stride: Stride, isClocked: boolean): Pick<Run, "last" | "actor"> {
    const last: Trace = { reaches: [], calls: [] };
    let [before, actor, isQuiet]: [World, Actor | undefined, boolean] = [from, first, true];
    for (const move of stride.via ? [...stride.via, stride] : [stride]) {
      const reach = actor && this.reaches.ofActor(actor);
      if (reach) last.reaches.push(reach);
      for (const event of move.events)
        if (event.kind === "call" && event.effect.key !== undefined) last.calls.push(event.effect);
      isQuiet &&= this.isQuiet(before, move, isClocked) && !(isClocked && reach?.usesResources);
      before = move.world;
      actor = before.actors.find(({ attempt }) => attempt === first.attempt);
    }
    return { last, actor: isQuiet && actor && isInFlight(actor) ? actor : undefined };
  }

  private lengthen(run: Run, all: readonly Run[], isClocked: boolean): void {
    const { actor, last, body, moves } = run;
    run.actor = undefined;
    if (!actor || moves.length >= LONGEST_STRIDE) return;
    const others = all.filter((other) => other !== run);
    const next: Trace = { reaches: [this.reaches.ofActor(actor)], calls: [] };
    if (others.some((other) => meet(last, other.last) || meet(next, other.body))) return;
    const { world } = moves.at(-1) as Move;
    const stride = this.strideBy(world, actor);
    const after = stride && this.follow(world, actor, stride, isClocked);
    if (!stride || !after || others.some((other) => meet(after.last, other.body))) return;
    body.reaches.push(...last.reaches);
    body.calls.push(...last.calls);
    moves.push(...(stride.via ?? []), stride);
    [run.last, run.actor] = [after.last, after.actor];
  }

  /** `openings` must be all that any actor can do in the world. */
  from(world: World, openings: readonly Opening[], isClocked: boolean): Stride[] {
    const runs = openings.map(({ actor, stride, hasTwin }): Run => {
      const { last, actor: after } = this.follow(world, actor, stride, isClocked);
      const moves = [...(stride.via ?? []), stride];
      return { moves, body: { reaches: [], calls: [] }, last, actor: hasTwin ? undefined : after };
    });
    while (runs.some(({ actor }) => actor)) for (const run of runs) this.lengthen(run, runs, isClocked);
    return runs.map(({ moves }) => strideOf(moves));
  }
}
