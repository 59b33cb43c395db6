import type { Engine } from "../engine.js";
import { refuse } from "../refusal.js";
import { Run, Wait } from "../run.js";
import { hasDeferredKeys, runRowEvents } from "./foreign-keys.js";
import { blockers } from "./locks.js";
import { checkSerializable, noteCommit, type PostgresNote } from "./serializable.js";
import { PostgresStorage } from "./storage.js";

export const postgres: Engine<PostgresNote> = {
  open: (run) => new PostgresStorage(run),
  blockers,
  queues: false,
  markAfterRefusal: ({ own }) => own.savepoints.at(-1),
  /** The locks go too. What it has read stays noted. */
  undo: ({ own }, { writes, locks = own.locks }) => {
    [own.writes, own.locks] = [writes, locks];
  },
  beforeCommit: (state, ending, changes) => {
    checkSerializable(ending, state);
    if (!changes.some(hasDeferredKeys)) return;
    try {
      runRowEvents(new Run(postgres, state, ending), changes, "commit");
    } catch (thrown) {
      // A commit is one move. Waiting and then going on is the same as committing after the other has ended.
      if (thrown instanceof Wait) refuse("foreign key", "a deferred check met a row that another transaction holds");
      throw thrown;
    }
  },
  afterCommit: noteCommit,
};
