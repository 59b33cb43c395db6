import type { FaultKind } from "../model/faults.js";
import type { Row, Value } from "../model/sql.js";
import type { Ending } from "../model/steps.js";
import type { DatabaseState, Session, Snapshot } from "./database/types.js";
import type { Program } from "./program/types.js";

/** The instance of state that all instances share. */
export const SHARED = -1;

/** The end of an entry's own lifetime. */
export interface Expiry {
  readonly at: number;
  /** The milliseconds that it was given. */
  readonly after: number;
}

/** One entry of a resource, or its single value. */
export interface Cell {
  readonly resource: string;
  readonly instance: number;
  readonly key: readonly Value[];
  readonly value: Value;
  readonly expiry?: Expiry;
}

export type Cells = ReadonlyMap<string, Cell>;

export interface Lock {
  readonly address: string;
  readonly resource: string;
  readonly instance: number;
}

/** A call that an external accepted. */
export interface Effect {
  readonly external: string;
  readonly args: readonly Value[];
  readonly key?: Value;
  readonly result: Value;
  /** False once it is undone, and for a call that only undid another. Its key is still remembered. */
  readonly stands: boolean;
}

/** One message, on its way to one consumer. */
export interface Message {
  readonly queue: string;
  /** Absent when nothing in the design consumes the queue: the message then counts as an effect. */
  readonly consumer?: string;
  /** With `message_id`. */
  readonly fields: Row;
  /** Its place among an experiment's requests, when it was waiting at the start. */
  readonly seat?: number;
  /** The queues of the messages that led to it, so that a loop of consumers can be cut. */
  readonly ancestry: readonly string[];
  readonly deliveries: number;
  readonly taken: boolean;
  /** The time for which it was published, where that was ahead. */
  readonly dueAt?: number;
  /** When it comes again, after a delivery that was not acknowledged. */
  readonly hiddenUntil?: number;
  /** On a queue of offsets: its consumer has gone on without acknowledging it. */
  readonly passed?: boolean;
  /** Another queue has given it up. */
  readonly isDead?: boolean;
}

/** Who acts. There is one such object for each attempt, so events can be grouped by it. */
export interface Attempt {
  readonly program: Program;
  readonly params: Row;
  /** The fields of each message that it is handed, where it takes batches. The first are its `params`. */
  readonly batch?: readonly Row[];
  readonly instance: number;
  /** Its place among an experiment's requests. Absent for work that they set off. */
  readonly seat?: number;
  /** From 1. */
  readonly number: number;
}

type Frame =
  | { readonly kind: "loop"; readonly items: readonly (readonly Value[])[]; readonly ordered: boolean }
  | { readonly kind: "parallel"; readonly branches: readonly number[]; readonly failure?: "refused" | "failed" };

type Phase =
  | { readonly kind: "new" | "running" }
  | { readonly kind: "waiting"; readonly session: Session }
  /** Its statement outside BEGIN, at `pc`, has run and is not yet committed. */
  | { readonly kind: "committing"; readonly pc: number }
  /** It has ended, and its transaction is still open or its queue is yet to hear of it. */
  | { readonly kind: "closing"; readonly ending: Ending }
  | { readonly kind: "ended"; readonly ending: Ending };

export interface Actor {
  /** Unique among the living; it numbers the actor's database sessions. */
  readonly id: number;
  readonly attempt: Attempt;
  /** The first that it was handed. */
  readonly message?: Message;
  /** The messages that are its to acknowledge. */
  readonly held: readonly Message[];
  /** The queue has stopped waiting for it. */
  readonly isOverdue?: boolean;
  /** It can be under way at this time only if it stalls. */
  readonly stallsAt?: number;
  readonly phase: Phase;
  readonly pc: number;
  readonly variables: readonly Value[];
  readonly frames: readonly Frame[];
  /** Its open transaction, with the store of the first statement once there is one. */
  readonly transaction?: { readonly store?: string };
  readonly locks: readonly Lock[];
  /** Resources that live for one request. */
  readonly scratch: Cells;
  readonly shown: Row;
  readonly now?: number;
  /** The oldest entry of the world's history that its replica may still show. */
  readonly replicaFloor: number;
  /** A cache for the search, which holds for no copy of it. */
  known?: { readonly of: Actor; readonly by: object; readonly name: string };
}

/** Everything at one moment. Immutable, and it shares what a move left alone. */
export interface World {
  readonly database: DatabaseState;
  readonly cells: Cells;
  /** Shared locks whose holders crashed. */
  readonly abandonedLocks: readonly Lock[];
  readonly effects: readonly Effect[];
  /** The calls that are refused for good. */
  readonly refusals: readonly string[];
  /** In publish order. */
  readonly messages: readonly Message[];
  readonly clock: number;
  /** How often a search has moved the clock to a delayed message's time. */
  readonly jumps?: number;
  /** How many times and tokens have been generated. */
  readonly ticks: number;
  readonly tokens: number;
  /** Who made each token. Where that is kept, a token is named for its maker, and so is the same in every interleaving. */
  readonly tokenMakers?: readonly string[];
  /** Earlier committed states, oldest first; kept only where a replica may lag. */
  readonly history?: readonly Snapshot[];
  readonly actors: readonly Actor[];
  /** The database has failed somebody to end a deadlock. */
  readonly deadlocked: boolean;
  /** The one fault that has struck. */
  readonly fault?: FaultKind;
}

export const NO_CELLS: Cells = new Map();
export const NOTHING_SHOWN: Row = {};

export type Mutable<T> = { -readonly [Key in keyof T]: T[Key] };

/** Written out because every move makes one, and a spread costs many times as much. */
export function copyOfWorld(world: World): Mutable<World> {
  return {
    database: world.database,
    cells: world.cells,
    abandonedLocks: world.abandonedLocks,
    effects: world.effects,
    refusals: world.refusals,
    messages: world.messages,
    clock: world.clock,
    jumps: world.jumps,
    ticks: world.ticks,
    tokens: world.tokens,
    tokenMakers: world.tokenMakers,
    history: world.history,
    actors: world.actors,
    deadlocked: world.deadlocked,
    fault: world.fault,
  };
}

export function copyOfActor(actor: Actor): Mutable<Actor> {
  return {
    id: actor.id,
    attempt: actor.attempt,
    message: actor.message,
    held: actor.held,
    isOverdue: actor.isOverdue,
    stallsAt: actor.stallsAt,
    phase: actor.phase,
    pc: actor.pc,
    variables: actor.variables,
    frames: actor.frames,
    transaction: actor.transaction,
    locks: actor.locks,
    scratch: actor.scratch,
    shown: actor.shown,
    now: actor.now,
    replicaFloor: actor.replicaFloor,
    known: undefined,
  };
}

/** A spread would give each place's copies a hidden class of their own, which slows all that reads them. */
export function worldWith(world: World, changes: Partial<World>): World {
  return Object.assign(copyOfWorld(world), changes);
}

export function actorWith(actor: Actor, changes: Partial<Actor>): Actor {
  return Object.assign(copyOfActor(actor), changes);
}

export function messageWith(message: Message, changes: Partial<Message>): Message {
  const { queue, consumer, fields, seat, ancestry, deliveries, taken, dueAt, hiddenUntil, passed, isDead } = message;
  const copy = { queue, consumer, fields, seat, ancestry, deliveries, taken, dueAt, hiddenUntil, passed, isDead };
  return Object.assign(copy, changes);
}

export function withActors(world: World, actors: readonly Actor[], messages = world.messages): World {
  const copy = copyOfWorld(world);
  copy.actors = actors;
  copy.messages = messages;
  return copy;
}

export function addressOf(resource: string, instance: number, key: readonly Value[]): string {
  // Keys are text to a cache, so 1 and '1' are one entry.
  return `${resource}\u0000${instance}\u0000${key.join("\u0000")}`;
}

/** Whether a cell holds a member, a field or a place of this key. */
export function isUnder(cell: Pick<Cell, "resource" | "key">, resource: string, key: readonly Value[]): boolean {
  if (cell.resource !== resource || cell.key.length <= key.length) return false;
  return key.every((part, at) => String(part ?? "") === String(cell.key[at] ?? ""));
}

/** A key as the one value that a loop or an eviction handler gets. Used as a key again, it has the same address. */
export function keyAsValue(key: readonly Value[]): Value {
  return key.length > 1 ? key.join("\u0000") : (key[0] ?? null);
}

export function isInFlight({ phase }: Actor): boolean {
  return phase.kind !== "new" && phase.kind !== "ended";
}

export function transactionSession(actor: Pick<Actor, "id">): Session {
  return actor.id * 2;
}

/** Statements outside the actor's transaction have a connection of their own. */
export function singleSession(actor: Pick<Actor, "id">): Session {
  return actor.id * 2 + 1;
}
