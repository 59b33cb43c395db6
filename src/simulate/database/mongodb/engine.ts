import type { Statement } from "../../../model/sql.js";
import { givenValueOf, keylessTarget } from "../../../sql/stores.js";
import type { Engine, Plan } from "../engine.js";
import { blockers } from "../postgres/locks.js";
import type { Table } from "../table.js";
import { MongoStorage, refuseConflict } from "./storage.js";

/** It finds no document and inserts one in two steps. With a unique index, the server itself tries the loser again. */
function upsertsWithoutIndex({ statement, table }: Plan): boolean {
  return statement.kind === "insert" && keylessTarget(statement, table?.entity).length > 0;
}

/** Whether it is an updateMany, a deleteMany or an insertMany. What returns its document is a findAndModify. */
function writesMany(statement: Statement, table: Table | undefined): boolean {
  if (statement.kind === "select" || statement.returning.length > 0) return false;
  if (statement.kind === "insert") return statement.values.length > 1;
  const namesOne = table?.indexes.some(
    ({ unique, holds, columns }) => unique && !holds && columns.every((name) => givenValueOf(statement.where, name)),
  );
  return !statement.limit && !namesOne;
}

export const mongodb: Engine = {
  open: (run, plan) => new MongoStorage(run, plan),
  blockers,
  queues: false,
  manner: (plan) => ({
    commitsAtOnce: !upsertsWithoutIndex(plan),
    looksFirst: upsertsWithoutIndex(plan),
    rowByRow: writesMany(plan.statement, plan.table),
  }),
  /** A transaction never waits. A statement outside one does, and then begins again. */
  onWait: (run, { table }) => (run.own.single ? run.startOver() : refuseConflict(table)),
  markAfterRefusal: () => undefined,
  undo: ({ own }, { writes }) => {
    own.writes = writes;
  },
  afterCommit: (state) => state,
};
