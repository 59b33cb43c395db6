/** What one actor's statements do in its two database sessions. */
import type { Select } from "../../model/sql.js";
import type { Prepared, Refusal, Session, StatementResult } from "../database/types.js";
import type { Turn } from "../turn.js";
import { singleSession, transactionSession } from "../world.js";

export type Receive = (turn: Turn, answer: StatementResult) => void;

function refuse(turn: Turn, { reason, detail, key }: Refusal, survived = false): void {
  turn.record({ kind: "error", reason, detail, ...(key && { key }), ...(survived && { survived }) });
  if (reason === "deadlock") turn.world.deadlocked = true;
  turn.fail(reason !== "serialization" && reason !== "deadlock", survived ? "survived" : "ended");
}

export function commit(turn: Turn, session: Session): void {
  const { world, actor } = turn;
  const before = world.database.committed;
  const { state, changes, refusal } = turn.machine.database.commit(world.database, session);
  const single = session === singleSession(actor);
  world.database = state;
  if (!single) actor.transaction = undefined;
  if (refusal) {
    refuse(turn, refusal);
    return;
  }
  if (world.history && changes.length > 0) world.history = [...world.history, before];
  turn.recordCommit(changes, single);
}

export function readReplica(turn: Turn, statement: Select, receive: Receive): void {
  const { history = [], database } = turn.world;
  const index = history.length - turn.choose(history.length - turn.actor.replicaFloor + 1);
  const answer = turn.machine.database.query(history[index] ?? database.committed, statement, turn);
  turn.actor.replicaFloor = index;
  turn.record({ kind: "sql", statement, answer, environment: turn.frozen(), lagging: index < history.length });
  receive(turn, answer);
}

/** A transaction covers only the store of its first statement. */
export function sessionFor(turn: Turn, store: string | undefined): Session {
  const { actor } = turn;
  if (actor.transaction && actor.transaction.store === undefined && store !== undefined) actor.transaction = { store };
  const isCovered = actor.transaction && (store === undefined || actor.transaction.store === store);
  return isCovered ? transactionSession(actor) : singleSession(actor);
}

/** Runs a statement in a session, or goes on with one that waited. Undefined when it has no answer in this move. */
export function execute(
  turn: Turn,
  prepared: Prepared,
  choose: () => Session,
  done?: readonly string[],
): { answer: StatementResult; session: Session } | undefined {
  const { actor, world } = turn;
  const { database, design } = turn.machine;
  const resumed = actor.phase.kind === "waiting" ? actor.phase.session : undefined;
  const session = resumed ?? choose();
  const single = session === singleSession(actor);
  if (single && resumed === undefined) world.database = database.begin(world.database, session, design.isolation, true);
  const execution = database.execute(world.database, session, prepared, turn, done);
  world.database = execution.state;
  if (execution.status === "done") {
    turn.resume();
    return { answer: execution.answer, session };
  }
  if (execution.status === "refused")
    refuse(turn, execution.refusal, single ? !!actor.transaction : execution.survives);
  else {
    actor.phase = { kind: "waiting", session };
    turn.goTo(actor.pc - 1);
    turn.record({ kind: "wait", table: execution.table });
  }
  return undefined;
}
