/** What an actor can touch from where it stands: with its next move, and with all that is still to come. */
import { footprintOf } from "../../analysis/access/footprint.js";
import { accessesIn } from "../../analysis/access/of-instructions.js";
import { clash, type Touch, touchesOf } from "../../analysis/access/touches.js";
import { memoised, remembered } from "../../model/collections.js";
import type { Operation } from "../../model/design.js";
import type { Machine } from "../../simulate/machine.js";
import type { Actor, Attempt, Message } from "../../simulate/world.js";
import { kinOf } from "./world-key.js";

export class Reach {
  readonly usesResources: boolean;
  private readonly besideKeys: readonly Touch[];
  private readonly withMoves = new Map<Reach, boolean>();
  private readonly withFutures = new Map<Reach, boolean>();

  constructor(
    private readonly next: readonly Touch[],
    private readonly future: readonly Touch[],
  ) {
    this.usesResources = next.some(({ kind }) => kind === "resource");
    this.besideKeys = next.filter(({ kind }) => kind !== "call key");
  }

  /** Whether the two next moves depend on each other, unless it is by a call under one key. */
  meetsMove(other: Reach): boolean {
    return this.withMoves.get(other) ?? noted(this.withMoves, other, clash(this.besideKeys, other.besideKeys));
  }

  /** Whether its next move depends on anything that the other can ever do. */
  meetsFuture(other: Reach): boolean {
    return this.withFutures.get(other) ?? noted(this.withFutures, other, clash(this.next, other.future));
  }
}

function noted(known: Map<Reach, boolean>, other: Reach, meets: boolean): boolean {
  known.set(other, meets);
  return meets;
}

/** The consumers that an operation sets off with no poll in between. */
export const directConsumersOf = memoised((machine: Machine) =>
  memoised((operation: Operation): Operation[] => {
    const consumersOf = (source: Operation): Operation[] =>
      [...footprintOf(source, machine.design).publishes].flatMap((queue) => machine.consumersOf(queue));
    const found = new Set(consumersOf(operation));
    for (const consumer of found) for (const next of consumersOf(consumer)) found.add(next);
    return [...found];
  }),
);

export class Reaches {
  /** By kind of request, and then by where it is. */
  private readonly known = new Map<string, Reach[]>();

  private readonly downstreamOf = memoised((operation: Operation): Touch[] => {
    const { machine } = this;
    const programs = directConsumersOf(machine)(operation).map(machine.programOf);
    return touchesOf(programs.flatMap((program) => accessesIn(machine)(program).future[0] ?? []));
  });

  constructor(
    private readonly machine: Machine,
    /** Transactions keep a snapshot, or somebody can tell that a row is locked. */
    private readonly isWatchful: boolean,
  ) {}

  ofActor({ attempt, pc, phase, transaction, locks }: Actor): Reach {
    const isEnding = phase.kind === "committing" || phase.kind === "closing";
    return this.at(attempt, pc, isEnding, isEnding || transaction !== undefined || locks.length > 0);
  }

  ofMessage({ consumer = "", fields }: Message): Reach {
    const program = this.machine.program(consumer);
    const attempt = { program, params: fields, batch: undefined, instance: 0, seat: undefined, number: 1 };
    return this.at(attempt, 0, false, false);
  }

  private at(attempt: Attempt, pc: number, isEnding: boolean, isHolding: boolean): Reach {
    const code = pc * 4 + Number(isEnding) * 2 + Number(isHolding);
    const known = remembered(this.known, kinOf(attempt), () => []);
    if (known[code]) return known[code];
    const { program, params } = attempt;
    const { next, future, statements } = accessesIn(this.machine)(program);
    const begins = program.instructions.some(({ step }) => step?.kind === "begin");
    // A snapshot reads everything at once, and a failure lets go of every lock.
    const isWide = isEnding || (begins && this.isWatchful);
    const mayRunAgain = program.operation.clientRetries || program.operation.trigger.kind === "queue";
    known[code] = new Reach(touchesOf([...(next[pc] ?? []), ...(isWide ? statements : [])], params), [
      ...touchesOf(future[isHolding || mayRunAgain ? 0 : pc] ?? [], params),
      ...this.downstreamOf(program.operation),
    ]);
    return known[code];
  }
}

export const reachesIn = memoised((machine: Machine) => ({
  plain: new Reaches(machine, false),
  watchful: new Reaches(machine, true),
}));
