import { named } from "../../model/design.js";
import type { Select, Statement } from "../../model/sql.js";
import type { StepOf } from "../../model/steps.js";
import { tablesRead } from "../../sql/scope.js";
import { statementsIn } from "../../sql/walk.js";
import type { Answer, Refusal, Session } from "../database/types.js";
import type { Builder } from "../program/builder.js";
import { ROWS } from "../program/types.js";
import type { Turn } from "../turn.js";
import { singleSession, transactionSession } from "../world.js";

type Receive = (turn: Turn, answer: Answer) => void;

function refuse(turn: Turn, { reason, detail }: Refusal): void {
  turn.record({ kind: "error", reason, detail });
  turn.fail(reason !== "serialization");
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
  turn.record({ kind: "commit", changes, single });
}

function readReplica(turn: Turn, statement: Select, receive: Receive): void {
  const { history = [], database } = turn.world;
  const index = history.length - turn.choose(history.length - turn.actor.replicaFloor + 1);
  const answer = turn.machine.database.query(history[index] ?? database.committed, statement, turn);
  turn.actor.replicaFloor = index;
  turn.record({ kind: "sql", statement, answer, environment: turn.frozen(), lagging: index < history.length });
  receive(turn, answer);
}

/** A transaction covers only the store of its first statement. */
function sessionFor(turn: Turn, store: string | undefined): Session {
  const { actor } = turn;
  if (actor.transaction && actor.transaction.store === undefined && store !== undefined) actor.transaction = { store };
  const isCovered = actor.transaction && (store === undefined || actor.transaction.store === store);
  return isCovered ? transactionSession(actor) : singleSession(actor);
}

/** What sending a statement does. `receive` runs once the database has answered. */
export function sendStatement(
  builder: Builder,
  statement: Statement,
  replica: boolean,
  receive: Receive,
): (turn: Turn) => void {
  const { database, design, isolation } = builder.machine;
  const prepared = database.prepare(statement);
  const [table] = statement.kind === "select" ? tablesRead(statement) : [statement.table];
  const store = table === undefined ? undefined : (named(design.entities, table)?.store ?? "");
  const { parallel } = builder.scope;
  const isPlainRead = statementsIn(statement).every((part) => part.kind === "select" && !part.lock);
  const commitsUnseen = isPlainRead && table !== undefined && isolation !== "serializable";

  return (turn) => {
    const { actor, world } = turn;
    if (turn.failsBy("failure")) return;
    if (replica && statement.kind === "select") return readReplica(turn, statement, receive);
    const resumed = actor.phase.kind === "waiting" ? actor.phase.session : undefined;
    const session = resumed ?? (parallel ? singleSession(actor) : sessionFor(turn, store));
    const single = session === singleSession(actor);
    if (single && resumed === undefined) world.database = database.begin(world.database, session, isolation, true);
    const execution = database.execute(world.database, session, prepared, turn);
    world.database = execution.state;
    if (execution.status === "refused") return refuse(turn, execution.refusal);
    const pc = actor.pc - 1;
    if (execution.status === "waiting") {
      actor.phase = { kind: "waiting", session };
      turn.goTo(pc);
      return turn.record({ kind: "wait", table: execution.table });
    }
    turn.resume();
    turn.record({ kind: "sql", statement, answer: execution.answer, environment: turn.frozen() });
    receive(turn, execution.answer);
    if (!single) return;
    if (turn.options.splitCommits && !commitsUnseen) actor.phase = { kind: "committing", pc };
    else commit(turn, session);
  };
}

/** The slots that a statement's columns bind. A parameter keeps its value. */
export function bindingsOf(builder: Builder, statement: Statement): { column: string; slot: number }[] {
  return builder.machine.database
    .prepare(statement)
    .columns.filter((column) => !builder.parameters.includes(column))
    .map((column) => ({ column, slot: builder.slot(column) }));
}

export function compileStatement(builder: Builder, { statement, replica = false }: StepOf<"sql">): void {
  builder.reads(statement);
  const bindings = bindingsOf(builder, statement);
  const isOrdered = statement.kind === "select" && statement.orderBy.length > 0;
  const run = sendStatement(builder, statement, replica, (turn, { rows, count }) => {
    const isChoice = !isOrdered && bindings.some(({ slot }) => turn.isLive(slot));
    const first = rows[isChoice ? turn.choose(rows.length) : 0];
    for (const { column, slot } of bindings) turn.bind(slot, first?.[column] ?? null);
    turn.bind(ROWS, count);
  });
  builder.emit({ visible: true, statement, binds: [ROWS, ...bindings.map(({ slot }) => slot)], run });
}

export function compileBoundary(builder: Builder, step: StepOf<"begin" | "commit" | "rollback">): void {
  const { database, isolation } = builder.machine;
  const run = (turn: Turn): void => {
    const { actor, world } = turn;
    if (step.kind === "rollback") turn.rollBack();
    else if (step.kind === "commit") {
      if (!turn.failsBy("failure") && actor.transaction) commit(turn, transactionSession(actor));
    } else if (!actor.transaction) {
      world.database = database.begin(world.database, transactionSession(actor), step.isolation ?? isolation, false);
      actor.transaction = {};
    }
  };
  builder.emit({ visible: step.kind !== "begin", run });
}
