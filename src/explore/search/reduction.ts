import { memoised, remembered } from "../../model/collections.js";
import type { Operation } from "../../model/design.js";
import type { Machine } from "../../simulate/machine.js";
import type { Program } from "../../simulate/program/types.js";
import { type Actor, type Attempt, isInFlight } from "../../simulate/world.js";
import { footprintOf } from "../access/footprint.js";
import { accessesIn } from "../access/of-instructions.js";
import { clash, type Touch, touchesOf } from "../access/touches.js";
import type { Party } from "./parties.js";
import type { Traits } from "./traits.js";

interface Reach {
  readonly next: readonly Touch[];
  readonly future: readonly Touch[];
}

/** All that the consumers of an operation's messages can touch, and theirs in turn. */
const downstreamTouches = memoised((machine: Machine) =>
  memoised((operation: Operation): Touch[] => {
    const consumersOf = (source: Operation): Operation[] =>
      [...footprintOf(source, machine.design).publishes].flatMap((queue) => machine.consumersOf(queue));
    const found = new Set(consumersOf(operation));
    for (const consumer of found) for (const next of consumersOf(consumer)) found.add(next);
    return touchesOf(
      [...found].flatMap((consumer) => accessesIn(machine)(machine.programOf(consumer)).future[0] ?? []),
    );
  }),
);

/** All that handling a message can touch, with the messages that follow from it. */
const messageTouches = memoised((machine: Machine) =>
  memoised((program: Program): Touch[] => [
    ...touchesOf(accessesIn(machine)(program).future[0] ?? []),
    ...downstreamTouches(machine)(program.operation),
  ]),
);

function mayStillMove({ phase, attempt }: Actor): boolean {
  return phase.kind !== "ended" || (phase.ending === "failed" && attempt.program.operation.clientRetries === true);
}

/** Partial-order reduction. */
export class Reducer {
  private readonly reaches = memoised((_: Attempt) => new Map<number, Reach>());

  constructor(
    private readonly machine: Machine,
    private readonly traits: Traits,
    private readonly overlap: number,
  ) {}

  /**
   * Actors such that nothing the others can ever do affects the next move of any of them: trying only their moves
   * loses no final state. Undefined when every move has to be tried.
   */
  enoughActors({ actors, messages }: Party): readonly Actor[] | undefined {
    const { machine, overlap } = this;
    const living = actors.filter(mayStillMove);
    if (living.some(({ phase }) => phase.kind === "waiting" || phase.kind === "ended")) return undefined;
    const waiting = messages.flatMap(({ consumer, taken }) =>
      consumer === undefined || taken ? [] : messageTouches(machine)(machine.program(consumer)),
    );
    const closureOf = (seed: Actor, most: number): Actor[] | undefined => {
      const members = [seed];
      for (const member of members) {
        // Starting an actor can keep another from starting, where their number is bounded.
        if (overlap < Number.POSITIVE_INFINITY && !isInFlight(member)) return undefined;
        const { next } = this.reachOf(member);
        if (clash(next, waiting)) return undefined;
        for (const other of living)
          if (!members.includes(other) && clash(next, this.reachOf(other).future)) members.push(other);
        if (members.length > most) return undefined;
      }
      return members;
    };
    let best: Actor[] | undefined;
    for (const seed of living) {
      best = closureOf(seed, best ? best.length - 1 : living.length) ?? best;
      if (best?.length === 1) break;
    }
    return best;
  }

  private reachOf({ attempt, pc, phase, transaction, locks }: Actor): Reach {
    const isEnding = phase.kind === "committing" || phase.kind === "closing";
    const isHolding = isEnding || transaction !== undefined || locks.length > 0;
    const code = pc * 4 + Number(isEnding) * 2 + Number(isHolding);
    return remembered(this.reaches(attempt), code, () => {
      const { machine, traits } = this;
      const { program, params } = attempt;
      const { next, future, statements } = accessesIn(machine)(program);
      const begins = program.instructions.some(({ step }) => step?.kind === "begin");
      // A snapshot reads everything at once, and a failure lets go of every lock.
      const isWide = isEnding || (begins && (traits.isolations.has("repeatable read") || traits.seesLocks));
      const mayRunAgain = program.operation.clientRetries || program.operation.trigger.kind === "queue";
      return {
        next: touchesOf([...(next[pc] ?? []), ...(isWide ? statements : [])], params),
        future: [
          ...touchesOf(future[isHolding || mayRunAgain ? 0 : pc] ?? [], params),
          ...downstreamTouches(machine)(program.operation),
        ],
      };
    });
  }
}
