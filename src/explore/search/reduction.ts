import { memoised } from "../../model/collections.js";
import type { Operation } from "../../model/design.js";
import type { Isolation, Row } from "../../model/sql.js";
import type { Machine } from "../../simulate/machine.js";
import type { Program } from "../../simulate/program/types.js";
import { type Actor, type Attempt, isInFlight, type World } from "../../simulate/world.js";
import { allExpressions, statementsIn } from "../../sql/walk.js";
import { footprintOf } from "../footprint.js";
import { type Access, accessesIn, rowOf } from "./accesses.js";

/** An access whose row is known, as text. */
export interface Touch {
  readonly name: string;
  readonly writes: boolean;
  readonly row?: string;
}

interface Reach {
  readonly next: readonly Touch[];
  readonly future: readonly Touch[];
}

/** What the programs of one search have in common, which decides the shortcuts that are safe. */
export interface Traits {
  readonly isolations: ReadonlySet<Isolation>;
  /** Some statement can tell that a row is locked without waiting for it. */
  readonly seesLocks: boolean;
  /** Somebody could tell a statement's work from its commit, so they must be separate moves. */
  readonly splitsCommits: boolean;
}

const traitsOfProgram = memoised((machine: Machine) =>
  memoised(({ instructions }: Program) => {
    const statements = instructions.flatMap(({ statement }) => statement ?? []);
    const locks = statements.flatMap(statementsIn).flatMap((part) => (part.kind === "select" ? (part.lock ?? []) : []));
    const functions = statements.flatMap(allExpressions).flatMap((expr) => (expr.kind === "call" ? expr.name : []));
    const isSimple = statements.every((statement) => {
      const parts = statementsIn(statement);
      if (parts.every((part) => part.kind === "select" && !part.lock)) return true;
      const isOneRowInsert = statement.kind === "insert" && parts.length === 1 && statement.values.length === 1;
      return isOneRowInsert || rowOf(statement, machine.design) !== undefined;
    });
    return {
      isolations: instructions.flatMap(({ step }) => (step?.kind === "begin" ? (step.isolation ?? []) : [])),
      seesLocks: locks.some(({ wait }) => wait !== "wait") || functions.some((name) => name.includes("try_advisory")),
      isSimple,
    };
  }),
);

/** Each of its statements reads without locks, or writes one row that it names. */
export function isSimple(machine: Machine, program: Program): boolean {
  return traitsOfProgram(machine)(program).isSimple;
}

export function traitsOf(machine: Machine, programs: readonly Program[]): Traits {
  const each = programs.map(traitsOfProgram(machine));
  const isolations = new Set([machine.isolation, ...each.flatMap((traits) => traits.isolations)]);
  const seesLocks = each.some((traits) => traits.seesLocks);
  const failsOnWait =
    isolations.has("serializable") || (machine.design.database === "postgres" && isolations.has("repeatable read"));
  return { isolations, seesLocks, splitsCommits: seesLocks || failsOnWait || !each.every((traits) => traits.isSimple) };
}

function touchesOf(accesses: readonly Access[], params?: Row): Touch[] {
  const touches = accesses.map(({ name, writes, row }) => {
    const value = row?.kind === "literal" ? row.value : row?.kind === "variable" ? params?.[row.name] : undefined;
    return { name, writes, row: value === undefined ? undefined : String(value).toLowerCase() };
  });
  return [...new Map(touches.map((touch) => [JSON.stringify(touch), touch])).values()];
}

export function clash(mine: readonly Touch[], theirs: readonly Touch[]): boolean {
  for (const a of mine) {
    for (const b of theirs) {
      if (
        (a.writes || b.writes) &&
        a.name === b.name &&
        (a.row === b.row || a.row === undefined || b.row === undefined)
      )
        return true;
    }
  }
  return false;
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

/**
 * Partial-order reduction. Gives a set of actors such that nothing the others can ever do affects the next move of
 * any of them: trying only their moves loses no final state. Undefined when every move has to be tried.
 */
export function reducer(
  machine: Machine,
  traits: Traits,
  overlap: number,
): (world: World) => readonly Actor[] | undefined {
  const hasSnapshots = traits.isolations.has("repeatable read");
  const downstream = downstreamTouches(machine);
  const reaches = memoised((_: Attempt) => new Map<number, Reach>());

  const reachOf = ({ attempt, pc, phase, transaction, locks }: Actor): Reach => {
    const isEnding = phase.kind === "committing" || phase.kind === "closing";
    const isHolding = isEnding || transaction !== undefined || locks.length > 0;
    const code = pc * 4 + Number(isEnding) * 2 + Number(isHolding);
    const known = reaches(attempt).get(code);
    if (known) return known;
    const { next, future, statements } = accessesIn(machine)(attempt.program);
    const begins = attempt.program.instructions.some(({ step }) => step?.kind === "begin");
    // A snapshot reads everything at once, and a failure lets go of every lock.
    const isWide = isEnding || (begins && (hasSnapshots || traits.seesLocks));
    const mayRunAgain = attempt.program.operation.clientRetries || attempt.program.operation.trigger.kind === "queue";
    const reach = {
      next: touchesOf([...(next[pc] ?? []), ...(isWide ? statements : [])], attempt.params),
      future: [
        ...touchesOf(future[isHolding || mayRunAgain ? 0 : pc] ?? [], attempt.params),
        ...downstream(attempt.program.operation),
      ],
    };
    reaches(attempt).set(code, reach);
    return reach;
  };

  const touchesOfMessage = memoised((program: Program): Touch[] => [
    ...touchesOf(accessesIn(machine)(program).future[0] ?? []),
    ...downstream(program.operation),
  ]);

  return (world) => {
    const living = world.actors.filter(
      ({ phase, attempt }) =>
        phase.kind !== "ended" || (phase.ending === "failed" && attempt.program.operation.clientRetries),
    );
    if (living.some(({ phase }) => phase.kind === "waiting" || phase.kind === "ended")) return undefined;
    const waiting = world.messages.flatMap(({ consumer, taken }) =>
      consumer === undefined || taken ? [] : touchesOfMessage(machine.program(consumer)),
    );
    const reach = living.map(reachOf);
    const closureOf = (seed: number, most: number): number[] | undefined => {
      const members = [seed];
      for (const member of members) {
        const { next } = reach[member] as Reach;
        // Starting an actor can keep another from starting, where their number is bounded.
        if ((overlap < Number.POSITIVE_INFINITY && !isInFlight(living[member] as Actor)) || clash(next, waiting))
          return undefined;
        for (const [other, { future }] of reach.entries())
          if (!members.includes(other) && clash(next, future)) members.push(other);
        if (members.length > most) return undefined;
      }
      return members;
    };
    let best: number[] | undefined;
    for (let seed = 0; seed < living.length && best?.length !== 1; seed++)
      best = closureOf(seed, (best?.length ?? living.length + 1) - 1) ?? best;
    return best?.map((index) => living[index] as Actor);
  };
}
