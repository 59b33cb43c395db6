import { putBack } from "./actors.js";
import type { Event, Move } from "./events.js";
import type { Machine } from "./machine.js";
import type { CompiledInstruction } from "./program/builder.js";
import { commit } from "./steps/sessions.js";
import { Turn, type TurnOptions } from "./turn.js";
import { type Actor, actorWith, singleSession, transactionSession, type World, worldWith } from "./world.js";

function instructionAt(turn: Turn, pc: number): void {
  turn.instruction = turn.actor.attempt.program.instructions[pc];
}

/** Finishes what the last move left open. True when that was the move's visible part. */
function resumePhase(turn: Turn): boolean {
  const { actor } = turn;
  const { phase } = actor;
  if (phase.kind === "new") {
    turn.recordStart();
    turn.resume();
  } else if (phase.kind === "committing") {
    instructionAt(turn, phase.pc);
    turn.resume();
    commit(turn, singleSession(actor));
  } else if (phase.kind === "closing") {
    // Only a flow read from prose can end ok with its transaction open; it means to commit.
    turn.resume();
    if (phase.ending === "ok" && actor.transaction) commit(turn, transactionSession(actor));
    else turn.rollBack();
    if (actor.phase.kind === "running") turn.end(phase.ending);
  }
  return phase.kind === "committing" || phase.kind === "closing";
}

function runOn(machine: Machine, turn: Turn, hasActed: boolean): Move | undefined {
  const { actor } = turn;
  let acted = hasActed;
  let resuming = actor.phase.kind === "waiting";
  while (resuming || actor.phase.kind === "running") {
    const instruction = actor.attempt.program.instructions[actor.pc];
    if (!instruction || (instruction.visible && acted)) break;
    acted ||= instruction.visible;
    resuming = false;
    turn.instruction = instruction;
    actor.pc++;
    (instruction as CompiledInstruction).run(turn);
    if (turn.blocked) return undefined;
  }
  return { events: turn.events, world: putBack(machine, turn.world, actor, turn.events) };
}

/** One move of an actor: a step that others can observe, with the local steps around it. Undefined when blocked. */
export function advance(machine: Machine, world: World, actor: Actor, options: TurnOptions): Move | undefined {
  const turn = new Turn(machine, world, actor, options);
  return runOn(machine, turn, resumePhase(turn));
}

/** The database ends a deadlock by failing this actor's waiting statement. */
export function abort(machine: Machine, world: World, actor: Actor, options: TurnOptions): Move | undefined {
  const turn = new Turn(machine, world, actor, options);
  instructionAt(turn, actor.pc);
  turn.record({ kind: "error", reason: "deadlock", detail: "the database finds a deadlock" });
  turn.world.deadlocked = true;
  turn.rollBack();
  turn.fail(false);
  return runOn(machine, turn, true);
}

/** Ends an actor from outside: its connections close, and it never answers. */
export function kill(machine: Machine, world: World, actor: Actor, events: Event[] = []): World {
  const database = [singleSession(actor), transactionSession(actor)].reduce(
    (state, session) => machine.database.rollback(state, session),
    machine.database.disconnect(world.database, singleSession(actor)),
  );
  return putBack(
    machine,
    worldWith(world, { database }),
    actorWith(actor, { transaction: undefined, phase: { kind: "ended", ending: "failed" } }),
    events,
  );
}

/** Goes through the combinations of a move's choices, as an odometer does. */
export class Choices implements TurnOptions {
  private readonly made: { picked: number; count: number }[] = [];
  private depth = 0;

  constructor(readonly splitCommits = false) {}

  choose(count: number): number {
    if (this.depth === this.made.length) this.made.push({ picked: 0, count });
    return this.made[this.depth++]?.picked ?? 0;
  }

  /** False once all have been made. It is then ready for another move. */
  next(): boolean {
    const { made } = this;
    this.depth = 0;
    for (let last = made.at(-1); last && ++last.picked === last.count; last = made.at(-1)) made.pop();
    return made.length > 0;
  }
}

/** Every way that one move can go, by making it again with each combination of its choices. */
export function eachChoice(attempt: (choose: TurnOptions["choose"]) => Move | undefined): Move[] {
  const [moves, choices]: [Move[], Choices] = [[], new Choices()];
  do {
    const move = attempt((count) => choices.choose(count));
    if (move) moves.push(move);
  } while (choices.next());
  return moves;
}
