import { named } from "../../model/design.js";
import type { Control, Statement } from "../../model/sql.js";
import { allSteps, type Step, type StepOf } from "../../model/steps.js";
import { engineOfStep, leadingTable, mayLag, tableOfStep } from "../../sql/stores.js";
import { statementsIn } from "../../sql/walk.js";
import { featuresOf } from "../database/features.js";
import { INSERT_ID } from "../expression/compile.js";
import type { Builder } from "../program/builder.js";
import { ROWS } from "../program/types.js";
import type { Turn } from "../turn.js";
import { singleSession, transactionSession } from "../world.js";
import { rowByRow } from "./row-by-row.js";
import { commit, execute, type Receive, readReplica, sessionFor } from "./sessions.js";

/** What sending a statement does. `receive` runs once the database has answered. */
export function sendStatement(
  builder: Builder,
  statement: Statement,
  replica: boolean,
  receive: Receive,
): (turn: Turn) => void {
  const { database, design, isolation } = builder.machine;
  const prepared = database.prepare(statement);
  const table = leadingTable(statement);
  const entity = named(design.entities, table ?? "");
  const store = table === undefined ? undefined : (entity?.store ?? "");
  // A table whose engine has no transactions is written at once, whatever BEGIN has said.
  const isAlone = builder.scope.parallel || entity?.plainEngine !== undefined;
  const isPlainRead = statementsIn(statement).every((part) => part.kind === "select" && !part.lock);
  const commitsUnseen =
    (isPlainRead && table !== undefined && isolation !== "serializable") ||
    !!entity?.plainEngine ||
    !!prepared.manner?.commitsAtOnce;
  const idSlot = builder.slots.get(INSERT_ID);
  const lags = mayLag(design, statement);
  const sendRows = prepared.manner?.rowByRow ? rowByRow(builder, statement, prepared, receive) : undefined;

  return (turn) => {
    const { actor } = turn;
    if (turn.failsBy("failure")) return;
    if (replica && statement.kind === "select") return readReplica(turn, statement, receive);
    const chosen = isAlone ? singleSession(actor) : sessionFor(turn, store);
    const isSingle = chosen === singleSession(actor);
    if (lags && isSingle && turn.world.history && statement.kind === "select")
      return readReplica(turn, statement, receive);
    if (isSingle && sendRows?.(turn)) return;
    const done = execute(turn, prepared, () => chosen);
    if (!done) return;
    const { answer, session } = done;
    turn.recordAnswer(statement, answer);
    if (idSlot !== undefined && answer.insertId !== undefined) turn.bind(idSlot, answer.insertId);
    receive(turn, answer);
    if (session !== singleSession(actor)) return;
    if (turn.options.splitCommits && !commitsUnseen) actor.phase = { kind: "committing", pc: actor.pc - 1 };
    else commit(turn, session);
  };
}

/** The steps among which the one that is being compiled stands. */
function placeOf({ machine: { design }, step }: Builder): [readonly Step[], Step] | undefined {
  const operation = step && design.operations.find(({ steps }) => allSteps(steps).includes(step));
  return operation && [operation.steps, step];
}

function sendControl(builder: Builder, control: Control): (turn: Turn) => void {
  const { database, design } = builder.machine;
  const place = placeOf(builder);
  const prepared = database.prepare(control, place && tableOfStep(...place));
  const engine = place ? engineOfStep(design, ...place) : design.database;
  // MySQL commits the open transaction first.
  const commitsFirst = engine === "mysql" && control.kind.endsWith("tables");
  return (turn) => {
    const { actor } = turn;
    if (commitsFirst && actor.transaction) commit(turn, transactionSession(actor));
    const done = execute(turn, prepared, () => sessionFor(turn, undefined));
    if (!done) return;
    turn.record({ kind: "control", control });
    if (done.session === singleSession(actor))
      turn.world.database = database.rollback(turn.world.database, done.session);
  };
}

export function compileControl(builder: Builder, { control }: StepOf<"control">): void {
  if (control.kind === "isolation" || control.kind === "pragma") return;
  const run = sendControl(builder, control);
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
  const { database, design } = builder.machine;
  const run = (turn: Turn): void => {
    const { actor, world } = turn;
    if (step.kind === "rollback") turn.rollBack();
    else if (step.kind === "commit") {
      if (!turn.failsBy("failure") && actor.transaction) commit(turn, transactionSession(actor));
    } else if (!actor.transaction) {
      world.database = database.begin(
        world.database,
        transactionSession(actor),
        step.isolation ?? design.isolation,
        false,
      );
      actor.transaction = {};
    }
  };
  // On MySQL a BEGIN gives up the tables that its connection has locked.
  const { lockedTables, connectionLocks } = featuresOf(design.operations);
  builder.emit({ visible: step.kind !== "begin" || (connectionLocks && lockedTables.size > 0), run });
  if (step.kind === "begin" && step.immediate)
    builder.emit({ visible: true, run: sendControl(builder, { kind: "reserve" }) });
}
