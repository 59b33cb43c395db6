import { named } from "../../model/design.js";
import type { Select, Statement } from "../../model/sql.js";
import type { StepOf } from "../../model/steps.js";
import { tablesRead } from "../../sql/scope.js";
import { statementsIn } from "../../sql/walk.js";
import { featuresOf } from "../database/features.js";
import type { Answer, Prepared, Refusal, Session } from "../database/types.js";
import { INSERT_ID } from "../expression/compile.js";
import type { Builder } from "../program/builder.js";
import { ROWS } from "../program/types.js";
import type { Turn } from "../turn.js";
import { singleSession, transactionSession } from "../world.js";

type Receive = (turn: Turn, answer: Answer) => void;

function refuse(turn: Turn, { reason, detail }: Refusal, survived = false): void {
  turn.record({ kind: "error", reason, detail, ...(survived && { survived }) });
  turn.fail(reason !== "serialization", survived ? "survived" : "ended");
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

/** Runs a statement in a session, or goes on with one that waited. Undefined when it has no answer in this move. */
function execute(
  turn: Turn,
  prepared: Prepared,
  choose: () => Session,
): { answer: Answer; session: Session } | undefined {
  const { actor, world } = turn;
  const { database, isolation } = turn.machine;
  const resumed = actor.phase.kind === "waiting" ? actor.phase.session : undefined;
  const session = resumed ?? choose();
  const single = session === singleSession(actor);
  if (single && resumed === undefined) world.database = database.begin(world.database, session, isolation, true);
  const execution = database.execute(world.database, session, prepared, turn);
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
  const entity = named(design.entities, table ?? "");
  const store = table === undefined ? undefined : (entity?.store ?? "");
  // A table whose engine has no transactions is written at once, whatever BEGIN has said.
  const isAlone = builder.scope.parallel || entity?.plainEngine !== undefined;
  const isPlainRead = statementsIn(statement).every((part) => part.kind === "select" && !part.lock);
  const commitsUnseen = (isPlainRead && table !== undefined && isolation !== "serializable") || !!entity?.plainEngine;
  const idSlot = builder.slots.get(INSERT_ID);

  return (turn) => {
    const { actor } = turn;
    if (turn.failsBy("failure")) return;
    if (replica && statement.kind === "select") return readReplica(turn, statement, receive);
    const done = execute(turn, prepared, () => (isAlone ? singleSession(actor) : sessionFor(turn, store)));
    if (!done) return;
    const { answer, session } = done;
    turn.record({ kind: "sql", statement, answer, environment: turn.frozen() });
    if (idSlot !== undefined && answer.insertId !== undefined) turn.bind(idSlot, answer.insertId);
    receive(turn, answer);
    if (session !== singleSession(actor)) return;
    if (turn.options.splitCommits && !commitsUnseen) actor.phase = { kind: "committing", pc: actor.pc - 1 };
    else commit(turn, session);
  };
}

export function compileControl(builder: Builder, { control }: StepOf<"control">): void {
  if (control.kind === "isolation") return;
  const { database, design } = builder.machine;
  const prepared = database.prepare(control);
  // MySQL commits the open transaction first.
  const commitsFirst = design.database === "mysql" && !("name" in control);
  const run = (turn: Turn): void => {
    const { actor } = turn;
    if (commitsFirst && actor.transaction) commit(turn, transactionSession(actor));
    const done = execute(turn, prepared, () => sessionFor(turn, undefined));
    if (!done) return;
    turn.record({ kind: "control", control });
    if (done.session === singleSession(actor))
      turn.world.database = database.rollback(turn.world.database, done.session);
  };
  builder.emit({ visible: control.kind !== "savepoint" && control.kind !== "release", run });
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
  // On MySQL a BEGIN gives up the tables that its connection has locked.
  const { database: dialect, operations } = builder.machine.design;
  const unlocks = dialect === "mysql" && featuresOf(operations).lockedTables.size > 0;
  builder.emit({ visible: step.kind !== "begin" || unlocks, run });
}
