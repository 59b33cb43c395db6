import { movesOf, type Trail } from "../observed/trail.js";
import type { Budget } from "./budget.js";
import { enqueue, follow, type System, type Visitor } from "./search.js";

/** Which of the strides on offer was taken, in each world on the way. */
export type Route = readonly number[];

export function routeOf(trail: Trail): Route {
  return movesOf(trail).flatMap(({ turn }) => turn ?? []);
}

/** A search that keeps to these routes. It comes to their worlds in the order in which the whole search would. */
export function retrace(
  system: System,
  start: Trail,
  visitor: Visitor,
  budget: Budget,
  routes: readonly Route[],
): void {
  const seen = new Set<string>();
  const levels: { trail: Trail; ahead: readonly Route[] }[][] = [[{ trail: start, ahead: routes }]];
  for (let level = levels.shift(); level; level = levels.shift()) {
    for (const { trail, ahead } of level) {
      const strides = system.moves(trail.world);
      budget.spend();
      visitor.onWorld(trail, strides.length === 0);
      for (const [turn, stride] of strides.entries()) {
        const rest = ahead.filter(([first]) => first === turn).map((route) => route.slice(1));
        if (rest.length === 0) continue;
        const longer = follow(trail, stride, turn, visitor);
        const key = system.key(stride.world);
        if (!seen.has(key)) enqueue(levels, stride, { trail: longer, ahead: rest });
        seen.add(key);
      }
    }
  }
}
