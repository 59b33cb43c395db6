import { type DataPart, partsMeet, partsOfActor, partsOfMessage } from "../../analysis/access/of-work.js";
import type { Machine } from "../../simulate/machine.js";
import type { Actor, Message } from "../../simulate/world.js";

/** Some of the actors and waiting messages of a world. */
export interface Party {
  readonly actors: readonly Actor[];
  readonly messages: readonly Message[];
}

interface Member {
  readonly parts: readonly DataPart[];
  readonly actor?: Actor;
  readonly message?: Message;
}

/**
 * Splits the work that is left into parties that can never affect each other, so that one can run to its end before
 * the next moves. The one with least left comes first: it then stays first, whichever way the search came to it.
 */
export function partiesOf(machine: Machine, { actors, messages }: Party): Party[] {
  const left = new Set<Member>([
    ...actors.map((actor) => ({ actor, parts: partsOfActor(machine, actor) })),
    ...messages.map((message) => ({ message, parts: partsOfMessage(machine, message) })),
  ]);
  const parties: (Party & { readonly size: number })[] = [];
  for (const first of left) {
    const members = [first];
    left.delete(first);
    for (const { parts } of members) {
      for (const other of left) {
        if (!partsMeet(parts)(other.parts)) continue;
        members.push(other);
        left.delete(other);
      }
    }
    parties.push({
      actors: actors.filter((each) => members.some(({ actor }) => actor === each)),
      messages: messages.filter((each) => members.some(({ message }) => message === each)),
      size: Math.max(...members.map(({ parts }) => parts.length)),
    });
  }
  return parties.sort((a, b) => a.size - b.size);
}
