import { timersOf } from "../../model/queues.js";
import { deliver, retried } from "../../simulate/actors.js";
import { abort, advance, Choices, eachChoice } from "../../simulate/advance.js";
import { ownerOfSession } from "../../simulate/database/types.js";
import type { Move } from "../../simulate/events.js";
import type { Machine } from "../../simulate/machine.js";
import { expiries } from "../../simulate/outside-events.js";
import type { Program } from "../../simulate/program/types.js";
import { isDeliverable } from "../../simulate/queues.js";
import { type Actor, isInFlight, type Message, type World } from "../../simulate/world.js";
import { GoingOn } from "./going-on.js";
import { isIdleRun } from "./idle-runs.js";
import { type Party, partiesOf } from "./independent-groups.js";
import type { Policy } from "./policy.js";
import { traitsOf } from "./program-traits.js";
import { areEntangled, type Batch, batchesFrom } from "./queue-coupling.js";
import { type Reaches, reachesIn } from "./reaches.js";
import { enoughActors } from "./reduction.js";
import { type Stride, type System, strideOf } from "./search.js";
import { inTheirOrder, nextDeadline, overtaking } from "./timers.js";
import { LONGEST_STRIDE, type Opening, UndisturbedRuns } from "./undisturbed-runs.js";
import { keyMaker, kinOf } from "./world-key.js";

/** A message that has failed this often waits until the system settles. */
const MOST_DELIVERIES = 2;

const isNew = ({ phase }: Actor): boolean => phase.kind === "new";
const isWaiting = ({ phase }: Actor): boolean => phase.kind === "waiting";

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

export function messagesDue(machine: Machine, world: World, among = world.messages): Message[] {
  return among.filter((message) => message.deliveries < MOST_DELIVERIES && isDeliverable(machine, world, message));
}

/** Copies of one message are in no order among themselves, and neither are those that were there at the start. */
function oldestOf(messages: readonly Message[], mayOvertake: Policy["mayOvertake"]): Message[] {
  const published = messages.filter(({ seat }) => seat === undefined);
  if (published.length === 0) return [...messages];
  return published.filter((later, at) =>
    published.slice(0, at).every((earlier) => later.fields === earlier.fields || mayOvertake?.(later, earlier)),
  );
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
  private readonly choices: Choices;
  /** Absent where no actor can be left out. */
  private readonly reaches: Reaches | undefined;
  private readonly runs: UndisturbedRuns | undefined;
  private readonly isEntangled: boolean;
  private readonly goingOn: GoingOn;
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
    const isReducible = !unreduced && !traits.isolations.has("serializable");
    const isWatchful = traits.isolations.has("repeatable read") || traits.seesLocks;
    const reaches = isReducible && overlap > 1 ? reachesIn(machine)[isWatchful ? "watchful" : "plain"] : undefined;
    this.isEntangled = areEntangled(machine, programs);
    this.hasTimers = timersOf(machine.design).length > 0;
    this.key = keyMaker(machine, policy);
    this.choices = new Choices(overlap > 1 && (unreduced || traits.splitsCommits));
    this.reaches = this.isEntangled ? undefined : reaches;
    if (reaches && policy.runsAhead)
      this.runs = new UndisturbedRuns(reaches, (world, actor) => this.onlyStride(world, actor));
    this.goingOn = new GoingOn(machine, programs, policy, this.reaches && traits);
    this.defersIdlePolls = policy.defersIdlePolls === true && !traits.isolations.has("serializable");
    this.splitsParties = isReducible && !this.isEntangled && !drains && !inPublishOrder;
  }

  moves(world: World): Stride[] {
    const forced = world.actors.some(isWaiting) ? this.forcedMoves(world) : [];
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
      // Those are enough for their next moves, and not for the rest of a stride.
      const chosen = this.reaches && enoughActors(this.reaches, party, overlap);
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
    return isTurnTaken || actors.length + messages.length < 2 ? [world] : partiesOf(this.machine, { actors, messages });
  }

  private everyMove(world: World, party: Party): Stride[] {
    const running = party.actors.filter(isInFlight);
    // Starts come first, so that the first trail to a race shows both checks before either write.
    const openings = running.length < this.policy.overlap ? this.beginnings(world, party) : [];
    const defers = this.defersIdlePolls && openings.length > 0;
    // One that waits could go on after any step of another.
    let runs = world.history ? undefined : this.runs;
    for (const actor of running) {
      const own = actor.phase.kind === "waiting" ? [] : this.openingsOf(world, actor);
      if (own.length === 0) runs = undefined;
      openings.push(...own);
    }
    const isClocked = this.hasTimers || this.isEntangled || (this.policy.expiry === true && world.fault === undefined);
    const strides =
      runs && openings.length > 1 ? runs.from(world, openings, isClocked) : openings.map(({ stride }) => stride);
    const busy = defers ? strides.filter((each) => !isIdleRun(each)) : strides;
    return busy.length > 0 ? busy : strides;
  }

  private openingsOf(world: World, actor: Actor, hasTwin = false, moves = this.movesOf(world, [actor])): Opening[] {
    return moves.map((move) => ({ actor, stride: this.strideFrom(world, move), hasTwin }));
  }

  private onlyStride(world: World, actor: Actor): Stride | undefined {
    const [move, other] = this.movesOf(world, [actor]);
    return move && !other ? this.strideFrom(world, move) : undefined;
  }

  private strideFrom(world: World, first: Move): Stride {
    const moves = [first];
    for (let before = world, last = first; moves.length <= LONGEST_STRIDE; ) {
      const actor = this.goingOn.after(before, last);
      const next = actor && this.movesOf(last.world, [actor]);
      if (next?.length !== 1) break;
      before = last.world;
      last = next[0] as Move;
      moves.push(last);
    }
    return strideOf(moves);
  }

  private movesOf(world: World, actors: readonly Actor[], move = advance): Move[] {
    const moves: Move[] = [];
    for (const actor of actors) {
      do {
        const made = move(this.machine, world, actor, this.choices);
        if (made) moves.push(made);
      } while (this.choices.next());
    }
    return moves;
  }

  /** A deadlock is ended, and a woken statement goes on, before anything else happens. */
  private forcedMoves(world: World): Move[] {
    const victims = deadlockedIn(this.machine, world);
    return victims.length > 0 ? this.movesOf(world, victims, abort) : this.movesOf(world, wokenIn(this.machine, world));
  }

  private beginnings(world: World, { actors, messages }: Party): Opening[] {
    const { retries, drains, inPublishOrder = drains, requestsFirst, unreduced } = this.policy;
    const requests = actors.filter(isNew);
    if (retries && actors.some(willRetry)) requests.unshift(...actors.filter(willRetry).map((actor) => retried(actor)));
    if (requestsFirst && requests[0]) return this.openingsOf(world, requests[0]);
    const due = messages.length > 0 ? messagesDue(this.machine, world, messages) : messages;
    const mustDrain = drains && due.some(({ seat, dueAt }) => seat === undefined && dueAt === undefined);
    const distinct = unreduced ? requests : withoutTwins(requests);
    const openings: Opening[] = [];
    for (const actor of mustDrain ? [] : distinct)
      openings.push(...this.openingsOf(world, actor, distinct.length < requests.length));
    for (const message of inPublishOrder
      ? inTheirOrder(due, (plain) => oldestOf(plain, this.policy.mayOvertake))
      : due) {
      for (const batch of inPublishOrder ? [[message] as const] : batchesFrom(this.machine, world, message))
        openings.push(...this.deliveries(world, batch, inPublishOrder ? [] : due));
    }
    return openings;
  }

  /** `due` are the messages that it may get ahead of. */
  private deliveries(world: World, [message, ...rest]: Batch, due: readonly Message[]): Opening[] {
    const { machine } = this;
    return machine.instancesFor(machine.program(message.consumer ?? "")).flatMap((instance) => {
      const { world: handed, actor } = deliver(machine, world, message, instance, rest);
      return this.openingsOf(world, actor, false, overtaking(world, due, message, this.movesOf(handed, [actor])));
    });
  }
}

/** The moves of a design under a policy. `programs` are all that can run. */
export function systemOf(machine: Machine, programs: readonly Program[], policy: Policy): System {
  return new DesignSystem(machine, programs, policy);
}
