import type { Engine } from "../engine.js";
import { blockers } from "../postgres/locks.js";
import { refuse } from "../refusal.js";
import { DynamoStorage, FAILED_CONDITION } from "./storage.js";

export const dynamodb: Engine = {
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
  beforeCommit: (_, { notes }) => {
    const failed = notes.find(({ key }) => key.startsWith(FAILED_CONDITION));
    if (failed) refuse("check", `the transaction is cancelled: ${failed.key}`);
  },
  afterCommit: (state) => state,
};
