import { footprintOf } from "../../analysis/access/footprint.js";
import { accessesIn } from "../../analysis/access/of-instructions.js";
import { clash, type Touch, touchesOf } from "../../analysis/access/touches.js";
import { memoised, remembered } from "../../model/collections.js";
import type { Operation } from "../../model/design.js";
import type { Machine } from "../../simulate/machine.js";
import type { Program } from "../../simulate/program/types.js";
import { type Actor, isInFlight } from "../../simulate/world.js";
import type { Party } from "./independent-groups.js";
import type { Traits } from "./program-traits.js";
import { kinOf } from "./world-key.js";

class Reach {
  private readonly clashes = new Map<readonly Touch[], boolean>();

  constructor(
    private readonly next: readonly Touch[],
    readonly future: readonly Touch[],
  ) {}

  /** Whether its next move depends on any of these. */
  meets(theirs: readonly Touch[]): boolean {
    let known = this.clashes.get(theirs);
    if (known === undefined) {
      known = clash(this.next, theirs);
      this.clashes.set(theirs, known);
    }
    return known;
  }
}

/** By kind of request, and then by where it is. */
const reachesIn = memoised((_: Machine) => new Map<string, Reach[]>());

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
  private readonly reaches: Map<string, Reach[]>;
  private readonly isWatchful: boolean;

  constructor(
    private readonly machine: Machine,
    traits: Traits,
    private readonly overlap: number,
  ) {
    this.reaches = reachesIn(machine);
    this.isWatchful = traits.isolations.has("repeatable read") || traits.seesLocks;
  }

  /**
   * Actors such that nothing the others can ever do affects the next move of any of them: trying only their moves
   * loses no final state. Undefined when every move has to be tried.
   */
  enoughActors({ actors, messages }: Party): readonly Actor[] | undefined {
    const { machine, overlap } = this;
    const living = actors.filter(mayStillMove);
    if (living.some(({ phase }) => phase.kind === "waiting" || phase.kind === "ended")) return undefined;
    const waiting: (readonly Touch[])[] = [];
    for (const { consumer, taken } of messages)
      if (consumer !== undefined && !taken) waiting.push(messageTouches(machine)(machine.program(consumer)));
    const reaches = living.map((actor) => this.reachOf(actor));
    const closureOf = (seed: number, most: number): number[] | undefined => {
      const members = [seed];
      for (const member of members) {
        // Starting an actor can keep another from starting, where their number is bounded.
        if (overlap < Number.POSITIVE_INFINITY && !isInFlight(living[member] as Actor)) return undefined;
        const reach = reaches[member] as Reach;
        for (const touches of waiting) if (reach.meets(touches)) return undefined;
        for (let other = 0; other < living.length; other++)
          if (!members.includes(other) && reach.meets((reaches[other] as Reach).future)) members.push(other);
        if (members.length > most) return undefined;
      }
      return members;
    };
    let best: number[] | undefined;
    for (let seed = 0; seed < living.length; seed++) {
      best = closureOf(seed, best ? best.length - 1 : living.length) ?? best;
      if (best?.length === 1) break;
    }
    return best?.map((member) => living[member] as Actor);
  }

  private reachOf({ attempt, pc, phase, transaction, locks }: Actor): Reach {
    const isEnding = phase.kind === "committing" || phase.kind === "closing";
    const isHolding = isEnding || transaction !== undefined || locks.length > 0;
    const code = pc * 8 + Number(this.isWatchful) * 4 + Number(isEnding) * 2 + Number(isHolding);
    const known = remembered(this.reaches, kinOf(attempt), () => []);
    if (known[code]) return known[code];
    const { machine } = this;
    const { program, params } = attempt;
    const { next, future, statements } = accessesIn(machine)(program);
    const begins = program.instructions.some(({ step }) => step?.kind === "begin");
    // A snapshot reads everything at once, and a failure lets go of every lock.
    const isWide = isEnding || (begins && this.isWatchful);
    const mayRunAgain = program.operation.clientRetries || program.operation.trigger.kind === "queue";
    known[code] = new Reach(touchesOf([...(next[pc] ?? []), ...(isWide ? statements : [])], params), [
      ...touchesOf(future[isHolding || mayRunAgain ? 0 : pc] ?? [], params),
      ...downstreamTouches(machine)(program.operation),
    ]);
    return known[code];
  }
}
