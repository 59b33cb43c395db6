import type { Engine } from "../engine.js";
import { blockers } from "../postgres/locks.js";
import { refuse } from "../refusal.js";
import { DynamoStorage, type FailedCondition } from "./storage.js";

export const dynamodb: Engine<FailedCondition> = {
  open: (run, plan) => new DynamoStorage(run, plan),
  blockers,
  queues: false,
  // Several rows in one INSERT are a BatchWriteItem.
  manner: ({ statement }) => ({
    commitsAtOnce: true,
    rowByRow: statement.kind === "insert" && statement.values.length > 1,
  }),
  markAfterRefusal: () => undefined,
  undo: ({ own }, { writes }) => {
    own.writes = writes;
  },
  beforeCommit: (_, { notes: [failed] }) => {
    if (failed) refuse("check", `the transaction is cancelled: a condition fails on ${failed.table}`);
  },
  afterCommit: (state) => state,
};
