import type { Entity } from "../../model/entity.js";
import { type NameIndex, wordsOf } from "../names.js";

/** Words that a heading over a state machine has whatever the machine is about. */
const GENERIC = new Set(
  `a an the of and for in to state states status statuses machine machines lifecycle lifecycles life cycle diagram
  diagrams transition transitions flow flows workflow model table matrix chart fsm overview design valid allowed rules
  definition definitions management values enum`.split(/\s+/),
);
const LONGEST_NAME = 4;

/** What a heading is about: "3.1 Order status lifecycle" gives "order". Empty when it only says "States". */
export function subjectOf(hint: string): string {
  return wordsOf(hint.replace(/\([^()]*\)/g, " "))
    .filter((word) => !GENERIC.has(word) && !/^\d+$/.test(word))
    .join("_");
}

/** The entity whose name is the longest run of words in the text. */
export function entityNamedIn(hint: string, entities: NameIndex<Entity>): Entity | undefined {
  const words = wordsOf(hint);
  for (let length = Math.min(LONGEST_NAME, words.length); length > 0; length--) {
    for (let at = 0; at + length <= words.length; at++) {
      const run = words.slice(at, at + length);
      const entity = run.every((word) => GENERIC.has(word)) ? undefined : entities.get(run.join("_"));
      if (entity) return entity;
    }
  }
  return undefined;
}
