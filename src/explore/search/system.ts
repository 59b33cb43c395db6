import { deliver, isDeliverable, retried } from "../../simulate/actors.js";
import { abort, advance, eachChoice } from "../../simulate/advance.js";
import type { Move } from "../../simulate/events.js";
import type { Machine } from "../../simulate/machine.js";
import { expiries } from "../../simulate/outside.js";
import type { Program } from "../../simulate/program/types.js";
import { type Actor, isInFlight, type Message, ownerOfSession, type World } from "../../simulate/world.js";
import { keyMaker, kinOf } from "./key.js";
import { type Party, partiesOf } from "./parties.js";
import type { Policy } from "./policy.js";
import { Reducer } from "./reduction.js";
import type { System } from "./search.js";
import { traitsOf } from "./traits.js";

/** A message that has failed this often waits until the system settles. */
const MOST_DELIVERIES = 2;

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
  private readonly splitsParties: boolean;

  constructor(
    private readonly machine: Machine,
    programs: readonly Program[],
    private readonly policy: Policy,
  ) {
    const { overlap, unreduced = false, drains, inPublishOrder } = policy;
    const traits = traitsOf(machine, programs);
    const reduces = !unreduced && !traits.isolations.has("serializable");
    this.key = keyMaker(machine, policy);
    this.splitCommits = overlap > 1 && (unreduced || traits.splitsCommits);
    this.reducer = reduces && overlap > 1 ? new Reducer(machine, traits, overlap) : undefined;
    this.splitsParties = reduces && !drains && !inPublishOrder;
  }

  moves(world: World): Move[] {
    const forced = world.actors.some(({ phase }) => phase.kind === "waiting") ? this.forcedMoves(world) : [];
    if (forced.length > 0) return forced;
    const { overlap, expiry } = this.policy;
    // A clock that jumps, or a replica's history, ties everything to everything.
    if (expiry && world.fault === undefined)
      return [...this.everyMove(world, world), ...expiries(this.machine, world, overlap === 1)];
    if (world.history) return this.everyMove(world, world);
    for (const party of this.partiesIn(world)) {
      const chosen = this.reducer?.enoughActors(party);
      const enough = chosen ? this.movesOf(world, withoutTwins(chosen)) : [];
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
    return isTurnTaken ? [world] : partiesOf(this.machine, { actors, messages });
  }

  private everyMove(world: World, party: Party): Move[] {
    const running = party.actors.filter(isInFlight);
    const free = running.filter(({ phase }) => phase.kind !== "waiting");
    // Starts come first, so that the first trail to a race shows both checks before either write.
    return [
      ...(running.length < this.policy.overlap ? this.beginnings(world, party) : []),
      ...this.movesOf(world, free),
    ];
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
    const mustDrain = drains && due.some(({ seat }) => seat === undefined);
    const starts = mustDrain ? [] : this.movesOf(world, unreduced ? requests : withoutTwins(requests));
    return [...starts, ...(inPublishOrder ? oldestOf(due) : due).flatMap((message) => this.deliveries(world, message))];
  }

  private deliveries(world: World, message: Message): Move[] {
    const { machine } = this;
    return machine.instancesFor(machine.program(message.consumer ?? "")).flatMap((instance) => {
      const { world: handed, actor } = deliver(machine, world, message, instance);
      return this.movesOf(handed, [actor]);
    });
  }
}

/** The moves of a design under a policy. `programs` are all that can run. */
export function systemOf(machine: Machine, programs: readonly Program[], policy: Policy): System {
  return new DesignSystem(machine, programs, policy);
}
