import type { Event, Move } from "../../simulate/events.js";
import type { World } from "../../simulate/world.js";

/** A world, with the moves that led to it. */
export interface Trail extends Move {
  readonly previous?: Trail;
  /** Which of the strides on offer its move begins, where a search took it. */
  readonly turn?: number;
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
