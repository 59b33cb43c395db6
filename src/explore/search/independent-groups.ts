import { type DataPart, partsMeet, partsOfActor, partsOfMessage } from "../../analysis/access/of-work.js";
import type { Machine } from "../../simulate/machine.js";
import type { Actor, Message } from "../../simulate/world.js";

/** Some of the actors and waiting messages of a world. */
export interface Party {
  readonly actors: readonly Actor[];
  readonly messages: readonly Message[];
}

/**
 * Splits the work that is left into parties that can never affect each other, so that one can run to its end before
 * the next moves. The one with least left comes first: it then stays first, whichever way the search came to it.
 */
export function partiesOf(machine: Machine, whole: Party): Party[] {
  const { actors, messages } = whole;
  const parts = actors.map((actor) => partsOfActor(machine, actor));
  for (const message of messages) parts.push(partsOfMessage(machine, message));
  const partsAt = (member: number): readonly DataPart[] => parts[member] ?? [];
  const isPlaced = parts.map(() => false);
  const parties: (Party & { readonly size: number })[] = [];
  for (let first = 0; first >= 0; first = isPlaced.indexOf(false)) {
    const members = [first];
    isPlaced[first] = true;
    for (const member of members) {
      const meets = partsMeet(partsAt(member));
      for (let other = first + 1; other < parts.length; other++) {
        if (isPlaced[other] || !meets(partsAt(other))) continue;
        members.push(other);
        isPlaced[other] = true;
      }
      if (members.length === parts.length) return [whole];
    }
    parties.push({
      actors: actors.filter((_, at) => members.includes(at)),
      messages: messages.filter((_, at) => members.includes(actors.length + at)),
      size: Math.max(...members.map((member) => partsAt(member).length)),
    });
  }
  return parties.sort((a, b) => a.size - b.size);
}
