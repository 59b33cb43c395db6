import type { Move } from "../../simulate/events.js";
import type { World } from "../../simulate/world.js";
import type { Trail } from "../observed/trail.js";
import type { Budget } from "./budget.js";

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

export interface SearchExtent {
  readonly states: number;
  readonly complete: boolean;
}

const NO_MOVES: readonly Move[] = [];

export function strideOf(moves: readonly Move[]): Stride {
  const { events, world } = moves.at(-1) as Move;
  return { events, world, via: moves.length > 1 ? moves.slice(0, -1) : undefined };
}

/** Shows the visitor each move of a stride, and gives the trail to its end. */
export function follow(trail: Trail, stride: Stride, turn: number, visitor: Visitor): Trail {
  let before = trail;
  for (const move of stride.via ?? NO_MOVES) {
    before = visitor.remembers === false ? move : withTurn(before, move, before === trail ? turn : undefined);
    visitor.onMove?.(before);
    visitor.onWorld(before, false);
  }
  const longer = visitor.remembers === false ? stride : withTurn(before, stride, before === trail ? turn : undefined);
  visitor.onMove?.(longer);
  return longer;
}

/** `levels` are by how many more moves their trails have than those that are being visited. */
export function enqueue<Item>(levels: Item[][], { via = NO_MOVES }: Stride, item: Item): void {
  while (levels.length <= via.length) levels.push([]);
  levels[via.length]?.push(item);
}

/** Breadth first, so that the first trail to anything is a short one. Keeps what it found when it is cut short. */
export function search(system: System, start: Trail, visitor: Visitor, budget: Budget, share = 1): SearchExtent {
  const limit = Math.ceil(share * budget.statesFor(start.world.actors.length + start.world.messages.length));
  if (limit === 0) return { states: 0, complete: false };
  const seen = new Set([system.key(start.world)]);
  let complete = true;
  const levels: Trail[][] = [[start]];
  const take = (trail: Trail, stride: Stride, turn: number): void => {
    const longer = follow(trail, stride, turn, visitor);
    const key = system.key(stride.world);
    const known = seen.size;
    if (known >= limit) complete &&= seen.has(key);
    else if (seen.add(key).size > known) enqueue(levels, stride, longer);
  };
  while (levels.length > 0) {
    for (const trail of levels.shift() ?? []) {
      const strides = system.moves(trail.world);
      let states = 1;
      for (const { via } of strides) states = Math.max(states, 1 + (via?.length ?? 0));
      if (!budget.spend(states)) return { states: seen.size, complete: false };
      visitor.onWorld(trail, strides.length === 0);
      for (let turn = 0; turn < strides.length; turn++) take(trail, strides[turn] as Stride, turn);
    }
  }
  return { states: seen.size, complete };
}

export function trailFrom(world: World): Trail {
  return withTurn(undefined, { world, events: [] }, undefined);
}

function withTurn(previous: Trail | undefined, { world, events }: Move, turn: number | undefined): Trail {
  return { world, events, previous, turn };
}

export function extend(trail: Trail, move: Move): Trail {
  return withTurn(trail, move, undefined);
}
