import type { Event, Move } from "../../simulate/events.js";
import type { World } from "../../simulate/world.js";
import type { Budget } from "./budget.js";

/** A world, with the moves that led to it. */
export interface Trail extends Move {
  readonly previous?: Trail;
}

export interface System {
  moves(world: World): readonly Move[];
  /** Equal for worlds that have the same futures. */
  key(world: World): string;
}

export interface Visitor {
  /** Each move, also one that leads to a world already seen. */
  readonly onMove?: (trail: Trail) => void;
  /** Each world once, by its shortest trail. `isFinal` when nothing more can happen in it. */
  readonly onWorld: (trail: Trail, isFinal: boolean) => void;
  /** False drops each trail's past, which saves memory. */
  readonly remembers?: boolean;
}

export interface Coverage {
  readonly states: number;
  readonly complete: boolean;
}

/** Breadth first, so that the first trail to anything is a shortest one. Keeps what it found when it is cut short. */
export function search(system: System, start: Trail, visitor: Visitor, budget: Budget, share = 1): Coverage {
  const limit = Math.ceil(share * budget.statesFor(start.world.actors.length + start.world.messages.length));
  if (limit === 0) return { states: 0, complete: false };
  const seen = new Set([system.key(start.world)]);
  let complete = true;
  for (let level = [start]; level.length > 0; ) {
    const next: Trail[] = [];
    for (const trail of level) {
      if (!budget.spend()) return { states: seen.size, complete: false };
      const moves = system.moves(trail.world);
      visitor.onWorld(trail, moves.length === 0);
      for (const move of moves) {
        const longer = visitor.remembers === false ? move : extend(trail, move);
        visitor.onMove?.(longer);
        const key = system.key(move.world);
        if (seen.has(key)) continue;
        complete &&= seen.size < limit;
        if (!complete) continue;
        seen.add(key);
        next.push(longer);
      }
    }
    level = next;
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
