import type { Event, Move } from "../../simulate/events.js";
import type { World } from "../../simulate/world.js";
import type { Budget } from "./budget.js";

/** A world, with the moves that led to it. */
export interface Trail extends Move {
  readonly previous?: Trail;
}

/** A move, with those that lead up to it where nothing else needs a turn in between. */
export interface Stride extends Move {
  readonly via?: readonly Move[];
}

export interface System {
  moves(world: World): readonly Stride[];
  /** Equal for worlds that have the same futures. */
  key(world: World): string;
}

export interface Visitor {
  /** Each move, also one that leads to a world already seen. */
  readonly onMove?: (trail: Trail) => void;
  /** Each world by a shortest trail or nearly so: once, unless it lies within a stride. `isFinal` when nothing more can happen in it. */
  readonly onWorld: (trail: Trail, isFinal: boolean) => void;
  /** False drops each trail's past, which saves memory. */
  readonly remembers?: boolean;
}

export interface Coverage {
  readonly states: number;
  readonly complete: boolean;
}

const NO_MOVES: readonly Move[] = [];

/** Shows the visitor each move of a stride, and gives the trail to its end. */
function follow(trail: Trail, stride: Stride, visitor: Visitor): Trail {
  let before = trail;
  for (const move of stride.via ?? NO_MOVES) {
    before = visitor.remembers === false ? move : extend(before, move);
    visitor.onMove?.(before);
    visitor.onWorld(before, false);
  }
  const longer = visitor.remembers === false ? stride : extend(before, stride);
  visitor.onMove?.(longer);
  return longer;
}

/** Breadth first, so that the first trail to anything is a short one. Keeps what it found when it is cut short. */
export function search(system: System, start: Trail, visitor: Visitor, budget: Budget, share = 1): Coverage {
  const limit = Math.ceil(share * budget.statesFor(start.world.actors.length + start.world.messages.length));
  if (limit === 0) return { states: 0, complete: false };
  const seen = new Set([system.key(start.world)]);
  let complete = true;
  // By how many more moves they have than those that are being visited.
  const levels: Trail[][] = [[start]];
  const take = (trail: Trail, stride: Stride): void => {
    const longer = follow(trail, stride, visitor);
    const key = system.key(stride.world);
    if (seen.has(key)) return;
    complete &&= seen.size < limit;
    if (!complete) return;
    seen.add(key);
    const ahead = stride.via?.length ?? 0;
    while (levels.length <= ahead) levels.push([]);
    levels[ahead]?.push(longer);
  };
  for (let level = levels.shift(); level; level = levels.shift()) {
    for (const trail of level) {
      const strides = system.moves(trail.world);
      let states = 1;
      for (const { via } of strides) states += via?.length ?? 0;
      if (!budget.spend(states)) return { states: seen.size, complete: false };
      visitor.onWorld(trail, strides.length === 0);
      for (const stride of strides) take(trail, stride);
    }
  }
  return { states: seen.size, complete };
}

export function trailFrom(world: World): Trail {
  return { world, events: [] };
}

export function extend(trail: Trail, { world, events }: Move): Trail {
  return { world, events, previous: trail };
}

/** From the start, whose move is empty, to the end. */
export function movesOf(trail: Trail): Trail[] {
  const moves: Trail[] = [];
  for (let at: Trail | undefined = trail; at; at = at.previous) moves.push(at);
  return moves.reverse();
}

export function eventsOf(trail: Trail): Event[] {
  const events: Event[] = [];
  for (const move of movesOf(trail)) for (const event of move.events) events.push(event);
  return events;
}

export function startOf(trail: Trail): World {
  let first = trail;
  while (first.previous) first = first.previous;
  return first.world;
}
