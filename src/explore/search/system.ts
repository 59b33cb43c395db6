import { timersOf } from "../../model/queues.js";
import { deliver, retried } from "../../simulate/actors.js";
import { abort, advance, eachChoice } from "../../simulate/advance.js";
import { ownerOfSession } from "../../simulate/database/types.js";
import type { Move } from "../../simulate/events.js";
import type { Machine } from "../../simulate/machine.js";
import { expiries } from "../../simulate/outside-events.js";
import type { Program } from "../../simulate/program/types.js";
import { isDeliverable } from "../../simulate/queues.js";
import { type Actor, isInFlight, type Message, type World } from "../../simulate/world.js";
import { isIdleRun } from "./idle-runs.js";
import { type Party, partiesOf } from "./independent-groups.js";
import { type Strides, stridesOf } from "./merged-steps.js";
import type { Policy } from "./policy.js";
import { traitsOf } from "./program-traits.js";
import { areEntangled, type Batch, batchesFrom } from "./queue-coupling.js";
import { Reducer } from "./reduction.js";
import type { Stride, System } from "./search.js";
import { inTheirOrder, nextDeadline, overtaking } from "./timers.js";
import { keyMaker, kinOf } from "./world-key.js";

/** A message that has failed this often waits until the system settles. */
const MOST_DELIVERIES = 2;
/** A loop that never ends has to come to a world that is known again. */
const LONGEST_STRIDE = 24;

/** The actors that wait for each other in the database. */
export function deadlockedIn(machine: Machine, world: World): Actor[] {
  const waits = new Map<number, number[]>();
  for (const { id, phase } of world.actors) {
    if (phase.kind === "waiting")
      waits.set(id, machine.database.waitsFor(world.database, phase.session).map(ownerOfSession));
  }
  return world.actors.filter(({ id }) => {
    const reached = new Set(waits.get(id));
    for (const other of reached) for (const next of waits.get(other) ?? []) reached.add(next);
    return reached.has(id);
  });
}

/** The actors whose wait in the database is over. */
export function wokenIn(machine: Machine, world: World): Actor[] {
  const woken = machine.database.woken(world.database).map(ownerOfSession);
  return world.actors.filter(({ id }) => woken.includes(id));
}

/** Several actors are under way and none of them can move, whatever may run out later. */
export function isStalled(machine: Machine, world: World): boolean {
  const running = world.actors.filter(isInFlight);
  const isBlocked = (actor: Actor): boolean =>
    actor.phase.kind === "waiting"
      ? !wokenIn(machine, world).includes(actor)
      : eachChoice((choose) => advance(machine, world, actor, { choose, splitCommits: false })).length === 0;
  const awaitsMutex = ({ attempt, pc }: Actor): boolean => attempt.program.instructions[pc]?.step?.kind === "lock";
  return running.length > 1 && running.some(awaitsMutex) && running.every(isBlocked);
}

export function messagesDue(machine: Machine, world: World): Message[] {
  return world.messages.filter(
    (message) => message.deliveries < MOST_DELIVERIES && isDeliverable(machine, world, message),
  );
}

/** Copies of one message are in no order among themselves, and neither are those that were there at the start. */
function oldestOf(messages: readonly Message[]): Message[] {
  const first = messages.find(({ seat }) => seat === undefined);
  return messages.filter((message) => (first ? message.fields === first.fields : message.seat !== undefined));
}

export function willRetry({ phase, attempt }: Actor): boolean {
  return (
    phase.kind === "ended" &&
    phase.ending === "failed" &&
    attempt.number === 1 &&
    attempt.program.operation.clientRetries === true
  );
}

/** Of identical requests that have not started, one stands for all. */
function withoutTwins(actors: readonly Actor[]): readonly Actor[] {
  if (actors.length < 2) return actors;
  const standsFor = (one: Actor, other: Actor): boolean =>
    !isInFlight(one) && one.attempt.number === other.attempt.number && kinOf(one.attempt) === kinOf(other.attempt);
  return actors.filter((actor) => isInFlight(actor) || actors.find((other) => standsFor(other, actor)) === actor);
}

class DesignSystem implements System {
  readonly key: System["key"];
  private readonly splitCommits: boolean;
  private readonly reducer: Reducer | undefined;
  private readonly strides: Strides | undefined;
  private readonly defersIdlePolls: boolean;
  private readonly splitsParties: boolean;
  private readonly hasTimers: boolean;

  constructor(
    private readonly machine: Machine,
    programs: readonly Program[],
    private readonly policy: Policy,
  ) {
    const { overlap, unreduced = false, drains, inPublishOrder } = policy;
    const traits = traitsOf(machine, programs);
    const reduces = !unreduced && !areEntangled(machine, programs) && !traits.isolations.has("serializable");
    this.hasTimers = timersOf(machine.design).length > 0;
    this.key = keyMaker(machine, policy);
    this.splitCommits = overlap > 1 && (unreduced || traits.splitsCommits);
    this.reducer = reduces && overlap > 1 ? new Reducer(machine, traits, overlap) : undefined;
    this.strides = this.reducer && stridesOf(machine, programs, traits, overlap);
    this.defersIdlePolls = policy.defersIdlePolls === true && !traits.isolations.has("serializable");
    this.splitsParties = reduces && !drains && !inPublishOrder;
  }

  moves(world: World): Stride[] {
    const forced = world.actors.some(({ phase }) => phase.kind === "waiting") ? this.forcedMoves(world) : [];
    if (forced.length > 0) return forced;
    const moves = this.freeMoves(world);
    return this.hasTimers ? [...moves, ...nextDeadline(world, this.policy)] : moves;
  }

  private freeMoves(world: World): Stride[] {
    const { overlap, expiry } = this.policy;
    // A clock that jumps, or a replica's history, ties everything to everything.
    if (expiry && world.fault === undefined)
      return [...this.everyMove(world, world), ...expiries(this.machine, world, overlap === 1)];
    if (world.history) return this.everyMove(world, world);
    for (const party of this.partiesIn(world)) {
      const chosen = this.reducer?.enoughActors(party);
      // Those are enough for their next moves, and not for the rest of a stride.
      const isFewer = chosen && (!this.strides || chosen.length < overlap);
      const enough = isFewer ? this.movesOf(world, withoutTwins(chosen)) : [];
      const moves = enough.length > 0 ? enough : this.everyMove(world, party);
      if (moves.length > 0) return moves;
    }
    return [];
  }

  /** Each has the whole overlap to itself, as it would once the others had ended. */
  private partiesIn(world: World): readonly Party[] {
    const { overlap, requestsFirst, retries } = this.policy;
    if (!this.splitsParties || !world.messages.some(({ consumer }) => consumer !== undefined)) return [world];
    const messages = world.messages.filter(({ consumer, taken }) => consumer !== undefined && !taken);
    const actors = world.actors.filter((actor) => actor.phase.kind !== "ended" || (retries && willRetry(actor)));
    const isTurnTaken = overlap === 1 && actors.some((actor) => requestsFirst || isInFlight(actor));
    return isTurnTaken || actors.length + messages.length < 2 ? [world] : partiesOf(this.machine, { actors, messages });
  }

  private everyMove(world: World, party: Party): Stride[] {
    const running = party.actors.filter(isInFlight);
    const free = running.filter(({ phase }) => phase.kind !== "waiting");
    // Starts come first, so that the first trail to a race shows both checks before either write.
    const starts = running.length < this.policy.overlap ? this.beginnings(world, party) : [];
    const strides = starts.concat(this.movesOf(world, free)).map((move) => this.strideFrom(world, move));
    const busy = this.defersIdlePolls && starts.length > 0 ? strides.filter((each) => !isIdleRun(each)) : strides;
    return busy.length > 0 ? busy : strides;
  }

  /** The actor that has just moved, where nobody else needs a turn before it moves again. */
  private undisturbed(before: World, move: Move): Actor | undefined {
    const { overlap, expiry } = this.policy;
    const [first] = move.events;
    const actor = move.world.actors.find(({ attempt }) => attempt === first?.by);
    if (!actor || !isInFlight(actor) || actor.phase.kind === "waiting") return undefined;
    if (overlap === 1) return actor;
    // A deadline passes only while somebody is under way.
    const mayExpire = expiry && before.fault === undefined && first?.kind === "start";
    return !mayExpire && this.strides?.goesOn(before, move, actor) ? actor : undefined;
  }

  private strideFrom(world: World, first: Move): Stride {
    const via: Move[] = [];
    let last = first;
    while (via.length < LONGEST_STRIDE) {
      const actor = this.undisturbed(via.at(-1)?.world ?? world, last);
      const next = actor ? this.movesOf(last.world, [actor]) : [];
      if (next.length !== 1) break;
      via.push(last);
      last = next[0] as Move;
    }
    return via.length > 0 ? { events: last.events, world: last.world, via } : first;
  }

  private movesOf(world: World, actors: readonly Actor[], move = advance): Move[] {
    const { machine, splitCommits } = this;
    const moves: Move[] = [];
    for (const actor of actors)
      moves.push(...eachChoice((choose) => move(machine, world, actor, { choose, splitCommits })));
    return moves;
  }

  /** A deadlock is ended, and a woken statement goes on, before anything else happens. */
  private forcedMoves(world: World): Move[] {
    const victims = deadlockedIn(this.machine, world);
    return victims.length > 0 ? this.movesOf(world, victims, abort) : this.movesOf(world, wokenIn(this.machine, world));
  }

  private beginnings(world: World, { actors, messages }: Party): Move[] {
    const { retries, drains, inPublishOrder = drains, requestsFirst, unreduced } = this.policy;
    const again = retries ? actors.filter(willRetry).map((actor) => retried(actor)) : [];
    const requests = [...again, ...actors.filter(({ phase }) => phase.kind === "new")];
    if (requestsFirst && requests.length > 0) return this.movesOf(world, requests.slice(0, 1));
    const due = messagesDue(this.machine, world).filter((message) => messages.includes(message));
    const mustDrain = drains && due.some(({ seat, dueAt }) => seat === undefined && dueAt === undefined);
    const starts = mustDrain ? [] : this.movesOf(world, unreduced ? requests : withoutTwins(requests));
    const handed = inPublishOrder
      ? inTheirOrder(due, oldestOf).flatMap((message) => this.deliveries(world, [message]))
      : due.flatMap((message) =>
          batchesFrom(this.machine, world, message).flatMap((batch) =>
            overtaking(world, due, message, this.deliveries(world, batch)),
          ),
        );
    return [...starts, ...handed];
  }

  private deliveries(world: World, [message, ...rest]: Batch): Move[] {
    const { machine } = this;
    return machine.instancesFor(machine.program(message.consumer ?? "")).flatMap((instance) => {
      const { world: handed, actor } = deliver(machine, world, message, instance, rest);
      return this.movesOf(handed, [actor]);
    });
  }
}

/** The moves of a design under a policy. `programs` are all that can run. */
export function systemOf(machine: Machine, programs: readonly Program[], policy: Policy): System {
  return new DesignSystem(machine, programs, policy);
}
