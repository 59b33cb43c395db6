import type { Engine } from "../engine.js";
import { checkDeferredKeys } from "./foreign-keys.js";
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
    checkDeferredKeys(postgres, state, ending, changes);
  },
  afterCommit: noteCommit,
};
