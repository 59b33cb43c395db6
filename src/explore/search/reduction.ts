/** Partial-order reduction by persistent sets. */
import { type Actor, isInFlight } from "../../simulate/world.js";
import type { Party } from "./independent-groups.js";
import type { Reach, Reaches } from "./reaches.js";

function mayStillMove({ phase, attempt }: Actor): boolean {
  return phase.kind !== "ended" || (phase.ending === "failed" && attempt.program.operation.clientRetries === true);
}

/**
 * Actors such that nothing the others can ever do affects the next move of any of them: trying only their moves
 * loses no final state. Undefined where that leaves nobody out who could move.
 */
export function enoughActors(all: Reaches, { actors, messages }: Party, overlap: number): readonly Actor[] | undefined {
  const living = actors.filter(mayStillMove);
  if (living.some(({ phase }) => phase.kind === "waiting" || phase.kind === "ended")) return undefined;
  const waiting: Reach[] = [];
  for (const message of messages)
    if (message.consumer !== undefined && !message.taken) waiting.push(all.ofMessage(message));
  let most = Math.min(overlap, living.length + waiting.length) - 1;
  if (most < 1) return undefined;
  const reaches = living.map((actor) => all.ofActor(actor));
  const closureOf = (seed: number): number[] | undefined => {
    const members = [seed];
    for (const member of members) {
      // Starting an actor can keep another from starting, where their number is bounded.
      if (overlap < Number.POSITIVE_INFINITY && !isInFlight(living[member] as Actor)) return undefined;
      const reach = reaches[member] as Reach;
      for (const other of waiting) if (reach.meetsFuture(other)) return undefined;
      for (let other = 0; other < living.length; other++)
        if (!members.includes(other) && reach.meetsFuture(reaches[other] as Reach)) members.push(other);
      if (members.length > most) return undefined;
    }
    return members;
  };
  let best: number[] | undefined;
  for (let seed = 0; seed < living.length && most > 0; seed++) {
    best = closureOf(seed) ?? best;
    if (best) most = best.length - 1;
  }
  return best?.map((member) => living[member] as Actor);
}
