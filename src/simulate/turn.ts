import { replacedAt } from "../model/collections.js";
import type { FaultKind } from "../model/faults.js";
import { isUniqueWhileRunning, queueOf } from "../model/queues.js";
import type { Statement, Value } from "../model/sql.js";
import type { Ending } from "../model/steps.js";
import type { Environment, RowChange, StatementResult } from "./database/types.js";
import type { Event, Happening } from "./events.js";
import { freshTime, freshToken } from "./generated.js";
import { liveSlots } from "./program/liveness.js";
import type { Instruction } from "./program/types.js";
import type { Runtime } from "./runtime.js";
import { issueToken } from "./tokens.js";
import {
  type Actor,
  copyOfActor,
  copyOfWorld,
  type Mutable,
  singleSession,
  transactionSession,
  type World,
} from "./world.js";

export interface TurnOptions {
  /** Settles each open choice of the move. */
  readonly choose: (count: number) => number;
  /** Strikes at the move's visible step. */
  readonly fault?: FaultKind;
  /** Lets others act between a statement outside BEGIN and its commit. */
  readonly splitCommits?: boolean;
}

const RUNNING = { kind: "running" } as const;

class Frozen implements Environment {
  constructor(
    private readonly slots: ReadonlyMap<string, number>,
    private readonly variables: readonly Value[],
    private readonly time: number,
  ) {}

  variable(name: string): Value {
    return this.variables[this.slots.get(name) ?? -1] ?? null;
  }

  now(): number {
    return this.time;
  }

  uuid(): string {
    return freshToken("");
  }

  choose(): number {
    return 0;
  }
}

/** One actor's move in the making: private copies of the actor and the world, which steps change freely. */
export class Turn implements Environment {
  readonly world: Mutable<World>;
  readonly actor: Mutable<Actor>;
  readonly events: Event[] = [];
  /** The instruction that is running. */
  instruction: Instruction | undefined;
  /** The move cannot be made now: it needs a lock that another holds. */
  blocked = false;
  private fault: FaultKind | undefined;

  constructor(
    readonly machine: Runtime,
    world: World,
    actor: Actor,
    readonly options: TurnOptions,
  ) {
    this.world = copyOfWorld(world);
    this.actor = copyOfActor(actor);
    this.fault = options.fault;
  }

  variable(name: string): Value {
    return this.actor.variables[this.actor.attempt.program.slots.get(name) ?? -1] ?? null;
  }

  now(): number {
    this.actor.now ??= freshTime(this.world.clock, ++this.world.ticks);
    return this.actor.now;
  }

  uuid(): string {
    return issueToken(this.world, this.actor.attempt);
  }

  choose(count: number): number {
    return count > 1 ? this.options.choose(count) : 0;
  }

  /** The variables as they are now, for asking a query again later. */
  frozen(): Environment {
    const { variables, attempt, now = this.world.clock } = this.actor;
    return new Frozen(attempt.program.slots, variables, now);
  }

  bind(slot: number, value: Value): void {
    const { actor } = this;
    if (actor.variables[slot] !== value) actor.variables = replacedAt(actor.variables, slot, value);
  }

  /** Whether a later step may read the slot. */
  isLive(slot: number): boolean {
    return liveSlots(this.actor.attempt.program)[this.actor.pc]?.includes(slot) === true;
  }

  goTo(pc: number): void {
    this.actor.pc = pc;
  }

  resume(): void {
    this.actor.phase = RUNNING;
  }

  record(happening: Happening): void {
    const event: Mutable<Event> = happening;
    event.by = this.actor.attempt;
    event.step = this.instruction?.step;
    this.events.push(event);
  }

  // Nearly every move has these. An event that is made whole costs a fraction of one that `record` completes.
  recordStart(): void {
    this.events.push({ kind: "start", by: this.actor.attempt, step: this.instruction?.step });
  }

  recordAnswer(statement: Statement, answer: StatementResult): void {
    const environment = this.frozen();
    this.events.push({
      kind: "sql",
      statement,
      answer,
      environment,
      by: this.actor.attempt,
      step: this.instruction?.step,
    });
  }

  recordCommit(changes: readonly RowChange[], single: boolean): void {
    this.events.push({ kind: "commit", changes, single, by: this.actor.attempt, step: this.instruction?.step });
  }

  recordBranch(taken: boolean): void {
    this.events.push({ kind: "branch", taken, by: this.actor.attempt, step: this.instruction?.step });
  }

  show(label: string, value: Value): void {
    this.actor.shown = { ...this.actor.shown, [label]: value };
    this.record({ kind: "show", label, value });
  }

  /** Whether the move's fault is of this kind. It strikes once. */
  strikes(kind: FaultKind): boolean {
    const { fault } = this;
    if (!fault || (fault === "outage" ? "failure" : fault) !== kind) return false;
    this.fault = undefined;
    this.world.fault = fault;
    this.record({ kind: "fault", fault });
    return true;
  }

  /** Fails the running step if the move's fault is of this kind. */
  failsBy(kind: FaultKind): boolean {
    const strikes = this.strikes(kind);
    if (strikes) this.fail(false);
    return strikes;
  }

  rollBack(): void {
    const { database } = this.machine;
    this.world.database = database.rollback(this.world.database, singleSession(this.actor));
    if (!this.actor.transaction) return;
    this.world.database = database.rollback(this.world.database, transactionSession(this.actor));
    this.actor.transaction = undefined;
    this.record({ kind: "rollback" });
  }

  /** The running step fails. `refused` is a definite no, as against a timeout or a lost connection. */
  fail(refused: boolean, transaction: "open" | "survived" | "ended" = "open"): void {
    const rescue = this.instruction?.rescues.find(({ refusedOnly }) => refused || !refusedOnly);
    const frames = this.actor.frames.slice(0, rescue?.depth);
    const frame = frames.at(-1);
    this.resume();
    if (rescue?.kind === "parallel" && frame?.kind === "parallel") {
      this.actor.frames = frames.with(-1, { ...frame, failure: refused ? (frame.failure ?? "refused") : "failed" });
      this.goTo(rescue.target);
      return;
    }
    const keeps = rescue?.keeps === "always" ? transaction !== "ended" : rescue?.keeps && transaction === "survived";
    if (!keeps) this.rollBack();
    else this.world.database = this.machine.database.rollback(this.world.database, singleSession(this.actor));
    if (!rescue) {
      this.finish("failed");
      return;
    }
    if (rescue.kind === "catch") this.record({ kind: "catch" });
    this.actor.frames = frames;
    this.goTo(rescue.target);
  }

  /** Ending takes a move of its own where others can tell: by a transaction's locks, or by a publish that is dropped. */
  finish(ending: Ending): void {
    const { transaction, held, attempt } = this.actor;
    const keepsOthersOut =
      held.length > 0 && isUniqueWhileRunning(queueOf(this.machine.design, attempt.program.operation));
    if (transaction || keepsOthersOut) this.actor.phase = { kind: "closing", ending };
    else this.end(ending);
  }

  end(ending: Ending): void {
    this.actor.phase = { kind: "ended", ending };
    this.world.database = this.machine.database.disconnect(this.world.database, singleSession(this.actor));
    this.events.push({ kind: "end", ending, by: this.actor.attempt, step: this.instruction?.step });
  }
}
