import type { Engine } from "../engine.js";
import { checkDeferredKeys } from "../postgres/foreign-keys.js";
import { blockers } from "../postgres/locks.js";
import { changed } from "../state.js";
import { SqliteStorage } from "./storage.js";
import { hasNote, OUTDATED, takeWriteLock, WROTE } from "./write-lock.js";

/** SQLite in WAL mode: readers keep a snapshot, and one transaction at a time writes. */
export const sqlite: Engine = {
  open: (run, plan) => new SqliteStorage(run, plan),
  blockers,
  queues: false,
  manner: () => ({ commitsAtOnce: true }),
  reserve: takeWriteLock,
  markAfterRefusal: (run, { reason }) => (reason === "deadlock" ? undefined : run.earlier),
  undo: ({ own }, { writes }) => {
    own.writes = writes;
  },
  beforeCommit: (state, ending, changes) => checkDeferredKeys(sqlite, state, ending, changes),
  afterCommit: (state, ended) => {
    if (!hasNote(ended, WROTE)) return state;
    const transactions = state.transactions.map((other) =>
      other.missed && !hasNote(other, OUTDATED) ? changed(other, { notes: [...other.notes, OUTDATED] }) : other,
    );
    return { ...state, transactions };
  },
};
